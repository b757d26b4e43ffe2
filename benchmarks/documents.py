"""How many slips `derive check` finds, and how its time grows with a document's length.

    python benchmarks/documents.py [--full] [PATH...]

Slips are planted one at a time, by changing a sign or a number in an equation that checks as
correct and is no definition. Without paths, they are planted in the notes of the test suite.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

from derive.documents import check, read_documents, relations
from derive.documents.reading_order import Relation
from derive.documents.settings import Settings
from derive.language.expression import App, Expr, Num
from derive.verify import Verdict

NOTES = Path(__file__).parents[1] / "tests" / "documents" / "notes"
CORRECT = {Verdict.PROVED, Verdict.CONDITIONAL, Verdict.TESTED}


def read(*paths: Path) -> list[Relation]:
    documents = read_documents(map(str, paths), Settings())
    return [relation for document in documents for relation in relations(document)]


def edits(node: Expr, text: str) -> Iterator[tuple[int, int, str]]:
    """Each sign between two terms, and each number that is not a subscript."""
    if isinstance(node, Num) and node.span and text[slice(*node.span)].isdigit():
        yield *node.span, str(node.value + 1)
    if isinstance(node, App) and node.head == "+":
        starts = (term.span[0] for term in node.args[1:] if term.span)
        yield from ((start, start + 1, "+") for start in starts if text[start] == "-")
        for term in node.args[1:]:
            if term.span and (sign := re.search(r"\+\s*$", text[: term.span[0]])):
                yield sign.start(), sign.start() + 1, "-"
    if not (isinstance(node, App) and node.head == "index"):
        for child in node.children:
            yield from edits(child, text)


def is_found(relation: Relation, edit: tuple[int, int, str], folder: Path) -> bool:
    formula, (start, end, new) = relation.formula, edit
    lines = Path(formula.file).read_text("utf-8").split("\n")
    before, after = lines[: formula.line - 1], "\n".join(lines[formula.line - 1 :])
    after = after.replace(formula.text, formula.text[:start] + new + formula.text[end:], 1)
    copy = folder / f"planted{Path(formula.file).suffix}"
    copy.write_text("\n".join([*before, after]), "utf-8")
    steps = check([other for other in read(copy) if other.formula.line == formula.line])
    return any(step.result.verdict is Verdict.REFUTED for step in steps)


def recall(paths: list[Path], most: int, folder: Path) -> tuple[int, int]:
    rng, found, planted = Random(0), 0, 0
    steps = [step for step in read(*paths) if step.question and not step.formula.cell]
    for relation in rng.sample(steps, len(steps)):
        right = relation.question.right
        choices = list(edits(right.read(), right.text))
        is_equation = relation.question.relation == "=" and relation.otherwise is None
        if (
            choices
            and is_equation
            and planted < most
            and next(check([relation])).result.verdict in CORRECT
        ):
            found, planted = found + is_found(relation, rng.choice(choices), folder), planted + 1
    return found, planted


def seconds(text: str, folder: Path) -> float:
    (file := folder / "timed.md").write_text(text, "utf-8")
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "derive", "check", file], capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--full", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        notes = [folder / note.name for note in sorted(NOTES.iterdir())]
        for note in notes:  # as they were before their marked slips
            marked = (NOTES / note.name).read_text("utf-8")
            note.write_text(re.sub("<<(.*?) ~~ .*?>>", r"\1", marked), "utf-8")
        found, planted = recall(options.paths or notes, 300 if options.full else 100, folder)
        print("| Measure | Result |\n|---|---|")
        print(f"| Planted slips found | {found} of {planted} ({found / max(planted, 1):.0%}) |")
        note = (folder / "poisson_regression.md").read_text("utf-8")
        print(f"| Start-up, on one trivial step | {seconds('$1 + 1 = 2$', folder):.1f} s |")
        for copies in (1, 10, 100)[: 2 + options.full]:
            lines = copies * note.count("\n")
            print(f"| A note of {lines:,} lines | {seconds(note * copies, folder):.1f} s |")


if __name__ == "__main__":
    main()
