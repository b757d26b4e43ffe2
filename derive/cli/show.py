"""derive show TARGET..."""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Mapping

import click
from rich.text import Text

from derive.cli import options
from derive.cli.report import exit_status, summary
from derive.cli.terminal import STYLES, evidence, label, line, listed, show
from derive.cli.verify import checked, targets
from derive.derivation import Derivation, Loss
from derive.derivation.chain import Steps
from derive.derivation.statements import Conditions, Prose, Statement
from derive.language.expression import Expr
from derive.verify import Step, weakest

_MARGIN = " " * 12
_OPENINGS = {"definition": "let ", "assumption": "assume ", "law": "law: ", "slip": "slip: "}

Verdicts = Mapping[Statement, Step]


@click.command("show")
@targets
@options.time_limit
def command(targets: tuple[str, ...], time_limit: float) -> None:
    """Read a derivation in the terminal, with each step's verdict in the margin."""
    derivations, steps = checked(targets, time_limit)
    statements = [statement for derivation in derivations for statement in derivation.statements]
    verdicts = dict(zip(statements, steps, strict=True))
    for derivation in derivations:
        show(_derivation(derivation, verdicts))
    show([line((summary(steps), "bold"))])
    sys.exit(exit_status(steps))


def _derivation(derivation: Derivation, verdicts: Verdicts) -> Iterator[Text]:
    yield from (line((derivation.title, "bold underline")), line())
    standing: set[Expr] = set()
    for part in derivation.parts:
        match part:
            case Prose(text):
                yield from _prose(text)
            case Conditions(conditions):
                yield line(_MARGIN, "from here on, ", listed(conditions))
                standing.update(conditions)
            case Statement():
                text = _OPENINGS[part.kind] + str(part.claim) + _where(part, standing)
                yield from _row(text, part.reason, [verdicts[part]])
            case Steps():
                yield from _chain(part, _where(part, standing), verdicts)
            case Loss():
                yield line(
                    _MARGIN, (f"exports {part.name}: {part.call}{_where(part, standing)}", "bold")
                )
                for statement in part.statements:
                    yield from _row(str(statement.claim), statement.reason, [verdicts[statement]])
        yield line()


def _prose(text: str) -> Iterator[Text]:
    width = min(100, shutil.get_terminal_size().columns)
    paragraphs = (textwrap.fill(paragraph, width) for paragraph in text.split("\n\n"))
    return map(line, "\n\n".join(paragraphs).split("\n"))


def _chain(chain: Steps, where: str, verdicts: Verdicts) -> Iterator[Text]:
    if heading := (chain.name + where).lstrip(", "):
        yield line(_MARGIN, (heading, "bold"))
    yield line(_MARGIN, "  ", str(chain.lines[0]))
    for link in chain.links:
        steps = [verdicts[statement] for statement in link.statements]
        yield from _row(f"{link.relation} {link.line}", link.reason, steps)
    if (last := chain.conclusion).kind == "conclusion":
        yield from _row(f"so {last.claim}", "", [verdicts[last]])


def _row(text: str, reason: str, steps: list[Step]) -> Iterator[Text]:
    verdict = weakest(step.result.verdict for step in steps)
    style = label(steps[0])[1] if steps[0].slip else STYLES[verdict]
    remark = f"   [{reason.replace('`', '')}]" if reason else ""
    yield line((verdict.ljust(len(_MARGIN)), style), text, (remark, "dim"))
    for step in steps:
        if step.slip or not step.clean:
            yield from evidence(step, _MARGIN + "    ")


def _where(part: Statement | Steps | Loss, standing: set[Expr]) -> str:
    is_its_own_condition = isinstance(part, Statement) and part.kind == "assumption"
    own = [condition for condition in part.conditions if condition not in standing]
    return f", where {listed(own)}" if own and not is_its_own_condition else ""
