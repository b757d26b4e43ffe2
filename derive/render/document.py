"""Checked derivations as a LaTeX document: definitions, theorems, and proofs in aligned steps."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from derive.derivation import Derivation, Equation, Loss
from derive.derivation.chain import Link, Steps
from derive.derivation.statements import Conditions, Prose, Statement
from derive.errors import InputError
from derive.language.expression import App, Expr
from derive.render.layout import rows, width
from derive.render.notation import LINK_SIGNS, Notation, hypotheses, in_words
from derive.render.text import escape, stand_ins
from derive.verify import Result, Step, Verdict, weakest

ROOM = 40  # ems for a formula, inside the page's margins and the indent of a display
SHORT = 13  # ems; a first line up to this wide shares its row with the second
LONG_REASON = 70  # characters
SHORT_VALUE = 40  # characters; a longer one is set as text, which can be broken
_PREAMBLE = r"""\documentclass[11pt,fleqn]{article}
\usepackage[a4paper,margin=2.2cm]{geometry}
\usepackage{amsmath,amssymb,graphicx}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\setlength{\mathindent}{1.5em}
\setlength{\emergencystretch}{4em}
\allowdisplaybreaks"""
_FRAGMENT_ROOM = 30  # the page is someone else's
_DENIED = {"=": r"\neq", "!=": "=", "<": r"\nless", "<=": r"\nleq", ">": r"\ngtr", ">=": r"\ngeq"}
_SOUND = {Verdict.PROVED, Verdict.GIVEN}


def document(
    derivations: Sequence[Derivation], steps: Sequence[Step], fragment: bool = False
) -> str:
    """`steps` is what `check` gave for the derivations. A fragment has no preamble."""
    statements = [statement for derivation in derivations for statement in derivation.statements]
    results = {s: step.result for s, step in zip(statements, steps, strict=True)}
    writer = _Writer(results, derivations, _FRAGMENT_ROOM if fragment else ROOM)
    heading = r"\section" if len(derivations) > 1 else r"\section*"
    blocks = (block for d in derivations for block in writer.derivation(d, heading))
    body = "\n\n".join(blocks)
    if fragment:
        packages = "amsmath,amssymb" + ",graphicx" * (r"\resizebox" in body)
        return f"% Needs \\usepackage{{{packages}}}.\n{body}\n"
    return "\n".join(
        [_PREAMBLE, *stand_ins(body), r"\begin{document}", "", body, "", "\\end{document}\n"]
    )


class _Writer:
    def __init__(
        self, results: dict[Statement, Result], derivations: Sequence[Derivation], room: int
    ) -> None:
        self.results, self.room = results, room
        chains = (part for d in derivations for part in d.parts if isinstance(part, Steps))
        self.numbers = {chain.conclusion: number for number, chain in enumerate(chains, 1)}

    def derivation(self, derivation: Derivation, heading: str) -> Iterator[str]:
        general = Notation(derivation)
        yield f"{heading}{{{general.prose(derivation.title, escape)}}}"
        standing: list[Expr] = []
        definitions: list[Statement] = []
        for part in [*derivation.parts, None]:
            if isinstance(part, Statement) and part.kind == "definition":
                definitions.append(part)
                continue
            if definitions:
                yield self.definitions(definitions, general)
                definitions = []
            if isinstance(part, Prose):
                yield from (general.prose(p.strip(), escape) for p in part.text.split("\n\n"))
            elif isinstance(part, Conditions):
                standing += part.conditions
                yield f"From here on, let {general.conditions(part.conditions)}."
            elif isinstance(part, Loss):
                yield self.loss(part, general)
            elif part is not None:
                notation = general.under(part.setting)
                conditions = notation.conditions(hypotheses(part, standing))
                let = f" Let {conditions}." if conditions else ""
                if isinstance(part, Steps):
                    yield self.chain(part, notation, let)
                else:
                    yield self.statement(part, notation, let)

    def definitions(self, definitions: list[Statement], notation: Notation) -> str:
        lines = []
        for definition in definitions:
            assert definition.written is not None
            left, body = definition.written.children
            name = notation.write(left)
            widest = max(
                width(notation.write(d.written.children[0])) for d in definitions if d.written
            )
            row = _continued(rows(body, notation, self.room - widest - 2))
            lines.append(f"{name} &:= {row}{_tag(notation, definition.reason)}")
        return _heading("Definition" + "s" * (len(lines) > 1)) + _aligned(lines)

    def statement(self, statement: Statement, notation: Notation, conditions: str) -> str:
        result, written = self.results[statement], statement.written
        assert isinstance(written, App)
        source = notation.prose(statement.reason, escape)
        if statement.kind == "assumption":
            text = f" Assume that {notation.conditions(statement.conditions)}."
            return _heading("Assumption", source) + text + _remark(result, notation)
        left, right = written.args
        if statement.kind == "law":
            display = self.display(left, LINK_SIGNS[written.head], right, notation)
            return _heading("Cited law", source) + conditions + display + _remark(result, notation)
        text = (f" {source.rstrip('.')}." if source else "") + conditions
        if result.verdict is not Verdict.REFUTED:
            display = self.display(
                left, rf"\overset{{?}}{{{LINK_SIGNS[written.head]}}}", right, notation
            )
            remark = rf"\textbf{{Stated as a slip, but not refuted: {result.verdict}.}}"
            return f"{_heading('Slip')}{text}{display}\n{remark}"
        display = self.display(left, _DENIED[written.head], right, notation)
        return f"{_heading('Slip')}{text}{display}\n{_counterexample(result, notation)}"

    def chain(self, chain: Steps, notation: Notation, conditions: str) -> str:
        conclusion = chain.conclusion
        result = self.results[conclusion]
        kind = "Theorem" if result.verdict in _SOUND else "Unproved claim"
        text = _heading(f"{kind} {self.numbers[conclusion]}", escape(chain.name.replace("_", " ")))
        text += conditions
        givens = [g for g in conclusion.givens if not self.results.get(g)]
        assumed = [f"${notation.write(given.written)}$" for given in givens if given.written]
        assumed += [notation.prose(f"`{condition}`", escape) for condition in result.conditions]
        if assumed:
            text += f" Then, assuming {in_words(assumed)},"
        elif conditions:
            text += " Then"
        text += self.display(chain.lines[0], LINK_SIGNS[chain.relation], chain.lines[-1], notation)
        opening, closing = ("Proof", r"\quad\square") if kind == "Theorem" else ("Steps", "")
        remarks = "".join(
            _remark(self.results[statement], notation, f"Step {number} is")
            for number, link in enumerate(chain.links, 1)
            for statement in link.statements
        )
        if len(chain.links) == 1 and not remarks:
            reason = notation.prose(self.reason(chain.links[0]), escape).rstrip(".") or "direct"
            return f"{text}\n\\emph{{Proof.}} {reason[0].upper()}{reason[1:]}. \\hfill$\\square$"
        return f"{text}\n\\emph{{{opening}.}}{self.proof(chain, notation, closing)}{remarks}"

    def proof(self, chain: Steps, notation: Notation, closing: str) -> str:
        first = rows(chain.lines[0], notation, self.room)
        widest = max(width(notation.write(line)) for line in chain.lines[1:])
        beside = not isinstance(chain, Equation) and width(first[0]) <= min(
            SHORT, self.room - widest - 2
        )
        lines = [] if beside else [f"& {_continued(first)}"]
        for link in chain.links:
            verdict = weakest(self.results[statement].verdict for statement in link.statements)
            mark = "" if verdict in _SOUND else rf"\textbf{{[not proved: {verdict}]}}"
            if closing and link is chain.links[-1]:
                mark = f"${closing}$"
            row = _continued(rows(link.line, notation, self.room - 3))
            tag = _tag(notation, self.reason(link), mark)
            start = "" if lines else f"{first[0]} "
            lines.append(f"{start}&{LINK_SIGNS[link.relation]} {row}{tag}")
        return _aligned(lines)

    def reason(self, link: Link) -> str:
        """A cited theorem is called by its number if it is in this document."""
        step = link.statements[0]
        if step.lemma and link.reason == f"by {step.lemma.name}" and step.rests_on:
            if number := self.numbers.get(step.rests_on[-1]):
                return f"by Theorem\u00a0{number}"
            topic, _, name = step.lemma.name.replace("_", " ").rpartition(":")
            return f"by {name} ({topic})" if topic else f"by {name}"
        return link.reason

    def display(self, left: Expr, sign: str, right: Expr, notation: Notation) -> str:
        first, second = rows(left, notation, self.room), rows(right, notation, self.room - 3)
        if width(first[0]) + width(second[0]) + 3 <= self.room and len(first + second) == 2:
            return f"\n\\[ {first[0]} {sign} {second[0]} \\]"
        return _aligned([f"& {_continued(first)}", f"&{sign} {_continued(second)}"])

    def loss(self, loss: Loss, notation: Notation) -> str:
        score = notation.prose(f"`{loss.args[1]}`", escape)
        text = f"{_heading('Loss')} ${notation.write(loss.call)}$ is exported as "
        text += rf"\texttt{{{escape(loss.name)}}}"
        if loss.conditions:
            text += f", for {notation.conditions(loss.conditions)}"
        if loss.mean is not None:
            text += f". It predicts ${notation.write(loss.mean)}$"
        if remarks := "".join(_remark(self.results[s], notation) for s in loss.statements):
            return f"{text}.{remarks}"
        pieces = " on each smooth piece" * (len(loss.pieces) > 1)
        return f"{text}. Its first two derivatives by {score} are proved{pieces}."


def _heading(kind: str, name: str = "") -> str:
    title = rf"\textbf{{{kind}}} ({name})." if name else rf"\textbf{{{kind}.}}"
    return rf"\medskip\noindent{title}"


def _continued(pieces: list[str]) -> str:
    return " \\\\\n&\\qquad {} ".join(pieces)


def _aligned(lines: list[str]) -> str:
    """A page may end between rows, but not after the first or before the last."""
    ends = [" \\\\*\n" if k in (0, len(lines) - 2) else " \\\\\n" for k in range(len(lines) - 1)]
    body = "".join(line + end for line, end in zip(lines, [*ends, "\n"], strict=True))
    return f"\n\\begin{{align*}}\n{body}\\end{{align*}}"


def _tag(notation: Notation, reason: str, mark: str = "") -> str:
    """A reason at the right margin. LaTeX moves it down if the row leaves no room."""
    text = " ".join(filter(None, [notation.prose(reason, escape), mark]))
    if len(reason) > LONG_REASON:
        text = rf"\parbox[t]{{0.6\linewidth}}{{\raggedleft {text}}}"
    return rf" \tag*{{\small {text}}}" if text else ""


def _remark(result: Result, notation: Notation, subject: str = "This is") -> str:
    if result.verdict in _SOUND:
        return ""
    if result.verdict is Verdict.REFUTED:
        detail = _counterexample(result, notation)
    elif result.conditions:
        detail = (
            f"It needs {in_words([notation.prose(f'`{c}`', escape) for c in result.conditions])}."
        )
    else:
        detail = escape(f"{result.reason[0].upper()}{result.reason[1:]}.")
    return f"\n\\textbf{{{subject} not proved: {result.verdict}.}} {detail}"


def _counterexample(result: Result, notation: Notation) -> str:
    point = result.counterexample
    assert point is not None

    def value(text: str) -> str:
        with suppress(InputError):
            return notation.write(
                notation.setting.read(text.removesuffix("..."))
            ) + r"\dots" * text.endswith("...")
        return rf"\text{{{escape(text)}}}"

    def coordinate(text: str) -> str:
        name, _, given = text.partition(" = ")
        return f"${value(name)} = {value(given)}$" if len(text) < SHORT_VALUE else escape(text)

    place = in_words(list(map(coordinate, re.split(r", (?=\w+ = )", str(point))))) if point else ""
    left, right = (
        f"${value(v)}$" if len(v) < SHORT_VALUE else escape(v) for v in (point.left, point.right)
    )
    opening = f"At {place}, the" if place else "The"
    return f"{opening} left side is {left} and the right side is {right}."
