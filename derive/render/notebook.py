"""Results and derivations in a notebook, as Markdown with typeset mathematics."""

import re
from collections.abc import Iterable, Iterator

from derive.derivation import Derivation, Loss
from derive.derivation.chain import Steps
from derive.derivation.statements import Conditions, Prose, Statement
from derive.errors import InputError
from derive.language.claim import Claim
from derive.language.latex.printer import to_latex
from derive.render.notation import LINK_SIGNS, Notation, hypotheses
from derive.verify import Result, Verdict, weakest


def _plain(text: str) -> str:
    """Words that stay words, in Markdown, HTML and MathJax alike."""
    text = re.sub(r"[&<>\\`*_\[\]|#~]", lambda found: f"&#{ord(found[0])};", text)
    return text.replace("$", r"<span>\$</span>").replace("\n", " ")


def result_markdown(result: Result) -> str:
    claim = result.claim
    if isinstance(claim, Claim):
        where = r",\ ".join(to_latex(c, domain=claim.domain) for c in claim.domain.conditions)
        formula = to_latex(claim.statement, domain=claim.domain)
        shown = f"$${formula}" + (rf" \qquad \text{{where }} {where}$$" if where else "$$")
    else:
        shown = _plain(claim)
    blocks = [shown, f"**{result.verdict}**: {_plain(result.reason)}"]
    blocks += [f"Needs {_plain(condition)}" for condition in result.conditions]
    blocks += [f"Did you mean {_plain(fix)}?" for fix in result.fixes]
    return "\n\n".join(blocks)


def derivation_markdown(derivation: Derivation) -> str:
    """Checks the derivation, and shows each step with its verdict."""
    title = f"### {_plain(derivation.title)}"
    try:
        steps = derivation.verify()
    except InputError as error:  # it is still being written
        return f"{title}\n\n{_plain(str(error))}"
    results = {s: step.result for s, step in zip(derivation.statements, steps, strict=True)}
    return "\n\n".join([title, *_blocks(derivation, results)])


def _blocks(derivation: Derivation, results: dict[Statement, Result]) -> Iterator[str]:
    general = Notation(derivation)
    for part in derivation.parts:
        if isinstance(part, Prose):
            yield from (general.prose(paragraph, _plain) for paragraph in part.text.split("\n\n"))
        elif isinstance(part, Conditions):
            yield f"From here on, let {general.conditions(part.conditions)}."
        elif isinstance(part, Loss):
            verdict = _verdict(results[statement] for statement in part.statements)
            yield f"**Loss** {_plain(part.name)}: ${general.write(part.call)}$, {verdict}"
        elif isinstance(part, Steps):
            yield from _chain(part, general.under(part.setting), results)
        else:
            assert part.written is not None
            notation = general.under(part.setting)
            words = [f"**{part.kind.capitalize()}.**", notation.prose(part.reason, _plain)]
            if conditions := notation.conditions(hypotheses(part, ())):
                words.append(f"Let {conditions}.")
            yield " ".join(words)
            yield f"$${notation.write(part.written)}$$"
            if part.kind != "definition":
                yield _verdict([results[part]])


def _chain(chain: Steps, notation: Notation, results: dict[Statement, Result]) -> Iterator[str]:
    conditions = notation.conditions(hypotheses(chain, ()))
    verdict = results[chain.conclusion].verdict
    yield f"**{_plain(chain.name) or 'Chain'}** ({verdict})" + (
        f". Let {conditions}." if conditions else ""
    )
    table = [(f"$\\displaystyle {notation.write(chain.lines[0])}$", "", ""), (":--", ":--", ":--")]
    for link in chain.links:
        line = f"$\\displaystyle {LINK_SIGNS[link.relation]} {notation.write(link.line)}$"
        checked = _verdict(results[statement] for statement in link.statements)
        table.append((line, notation.prose(link.reason, _plain), checked))
    # A bar would end the cell.
    yield "\n".join(
        "| " + " | ".join(c.replace("|", r"\vert ") for c in row) + " |" for row in table
    )


def _verdict(results: Iterable[Result]) -> str:
    found = list(results)
    verdict = weakest(result.verdict for result in found)
    if verdict in {Verdict.PROVED, Verdict.GIVEN}:
        return verdict
    worst = next(result for result in found if result.verdict is verdict)
    detail = f"needs {', '.join(worst.conditions)}" if worst.conditions else worst.reason
    return f"**{verdict}**: {_plain(detail)}"
