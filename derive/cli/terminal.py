"""Steps as lines for a terminal. Users' text goes in only through `line`, never as markup."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import TypeVar

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from derive.cli.text import counted, printable
from derive.language.claim import Claim
from derive.language.domain import Domain, paired
from derive.language.expression import INTEGERS, Expr, app
from derive.verify import Step, Verdict, weakest

STYLES = {
    Verdict.PROVED: "bold green",
    Verdict.GIVEN: "bold blue",
    Verdict.CONDITIONAL: "bold yellow",
    Verdict.TESTED: "bold yellow",
    Verdict.UNCHECKED: "bold magenta",
    Verdict.REFUTED: "bold red",
}

Item = TypeVar("Item")


def line(*parts: str | tuple[str, str]) -> Text:
    """One line, from plain texts and pairs of a text and its style."""
    styled = ((part, "") if isinstance(part, str) else part for part in parts)
    return Text.assemble(*((printable(text.replace("\n", " ")), style) for text, style in styled))


def show(lines: Iterable[Text]) -> None:
    console = Console(soft_wrap=True)
    for text in lines:
        console.print(text)


def with_progress(items: Iterable[Item], total: int | None) -> Iterable[Item]:
    if not sys.stderr.isatty():
        return items
    from rich import progress

    def tracked() -> Iterator[Item]:
        columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
        with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            yield from bar.track(items, total)

    return tracked()


def overview(
    steps: Sequence[Step], shown: Sequence[Step], summary: str, clean: bool
) -> Iterator[Text]:
    """The steps to be `shown` in full, then a line for each derivation, then the summary."""
    for step in shown:
        yield from described(step)
        yield line()
    for name, group in groupby(steps, lambda step: step.derivation):
        if name is not None:
            yield _derivation_line(name, list(group))
    yield line((summary, "bold" if clean else "bold red"))


def _derivation_line(name: str, steps: list[Step]) -> Text:
    failures = [Verdict.UNCHECKED if s.slip else s.result.verdict for s in steps if not s.clean]
    verdict = weakest([Verdict.PROVED, *failures])
    if all(step.result.verdict is Verdict.GIVEN for step in steps):
        verdict = Verdict.GIVEN
    size = f" ({counted(len(steps), 'step')})"
    return line((f"{verdict:<12}", STYLES[verdict]), name, (size, "dim"))


def described(step: Step) -> Iterator[Text]:
    """A step's place, verdict and claim, then its evidence."""
    result = step.result
    cell = f"cell {step.cell}" if step.cell else None
    place = ":".join(str(part) for part in (step.file, cell, step.line) if part)
    written = " ".join((step.source or str(result.claim)).split())
    yield line((f"{place}: " if place else "", "bold"), label(step), ": ", written)
    if isinstance(result.claim, Claim):
        if (step.source or "\\" in written) and str(result.claim.statement) != written:
            yield line(("  read as ", "dim"), str(result.claim.statement))
        if result.claim.domain.conditions and result.verdict is not Verdict.PROVED and place:
            yield line(("  where ", "dim"), listed(_worth_saying(result.claim.domain)))
    yield from evidence(step, "  ")


def _worth_saying(domain: Domain) -> list[Expr]:
    """That a dimension is a whole number of at least 1 goes without saying."""
    sizes = {size for shape in domain.shapes.values() for size in shape}
    implied = {c for size in sizes for c in (app("in", size, INTEGERS), app(">=", size, 1))}
    return [condition for condition in domain.conditions if condition not in implied]


def listed(conditions: Iterable[Expr]) -> str:
    return ", ".join(map(str, paired(conditions)))


def label(step: Step) -> tuple[str, str]:
    verdict = step.result.verdict
    if not step.slip:
        return verdict, STYLES[verdict]
    if step.clean:
        return "refuted, as stated", STYLES[Verdict.PROVED]
    return f"stated as a slip, but {verdict}", STYLES[Verdict.REFUTED]


def evidence(step: Step, indent: str) -> Iterator[Text]:
    result = step.result
    if result.reason:
        yield line(indent, result.reason)
    for condition in result.conditions:
        yield line(indent, ("needs ", "yellow"), condition)
    written = " ".join((step.source or str(result.claim)).split())
    for fix in result.fixes if step.fixes is None else step.fixes:
        yield from _marked(f"{indent}try ", written, " ".join(fix.split()))


def _marked(prefix: str, old: str, new: str) -> Iterator[Text]:
    """A fix with carets under what changed, which survive a pipe as colour does not."""
    before, after = (re.findall(r"\\?[^\W_]+|\*\*|[<>!]=|.", text) for text in (old, new))
    parts: list[tuple[str, str]] = []
    carets = " " * len(prefix)
    for kind, _, _, start, end in SequenceMatcher(None, before, after, False).get_opcodes():
        text = printable("".join(after[start:end]))
        parts.append((text, "" if kind == "equal" else "bold green"))
        column = len(prefix) + sum(cell_len(part) for part, _ in parts[:-1])
        if kind != "equal":
            carets = carets[:column].ljust(column) + "^" * max(1, cell_len(text))
    yield line((prefix, "dim"), *parts)
    yield line((carets, "green"))
