"""Conditions in LaTeX: relations, sets, and the branches of `cases`."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from derive.language.expression import (
    INTEGERS,
    ONE,
    RELATIONS,
    TRUE,
    ZERO,
    Expr,
    app,
    joined,
)
from derive.language.latex.groups import Tokens
from derive.language.latex.tokens import Token, spelled

if TYPE_CHECKING:
    from derive.language.latex.grammar import Reader

_IF = re.compile(r"[\s,]*(if|for|when|whenever|si|wenn|falls|若|当|當|如果)?[\s,]*", re.IGNORECASE)
_ELSE = re.compile(r"[\s,]*(otherwise|else|elsewhere|o\.?w\.?|sinon|sonst|其他|其它|否则)[\s,.]*")


def split(tokens: Tokens, separators: Collection[str]) -> list[Tokens]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.text.strip() in separators:
            parts.append([])
        else:
            parts[-1].append(token)
    return [tuple(part) for part in parts]


def condition(reader: Reader) -> Expr:
    """All of the reader's tokens, as relations joined by "and" and "or"."""
    reader.position = len(reader.tokens)
    alternatives = (
        joined("and", (reader.within(part, _chain) for part in split(option, {"and", r"\land"})))
        for option in split(reader.tokens, {"or", r"\lor"})
    )
    return joined("or", alternatives)


def _chain(reader: Reader) -> Expr:
    left, links = reader.value(), []
    if reader.accept(r"\in"):
        return membership(reader, left)
    while sign := reader.accept(*RELATIONS):
        links.append(app(sign.text, left, left := reader.value()))
    return joined("and", links) if links else reader.fail("expected a relation")


def membership(reader: Reader, member: Expr) -> Expr:
    """That `member` is in the set that comes next."""
    token = reader.take()
    if token.kind == "group" and token.text == r"\{":
        return _among(reader, member, split(token.inner, {","}))
    if token.kind == "group" and len(ends := split(token.inner, {","})) == 2:
        low, high = map(reader.value_of, ends)
        bounds = [(token.text == "[", low, member), (token.mark == "]", member, high)]
        return joined("and", (
            app("<=" if closed else "<", small, large)
            for closed, small, large in bounds
            if "oo" not in small.heads | large.heads
        ))  # fmt: skip
    below, above = reader.scripts()
    sign = {"+": ">", "++": ">", ">0": ">", ">=0": ">="}.get(spelled(below) or spelled(above))
    bound = [app(sign, member, ZERO)] if sign else []
    match token.text:
        case "R_bb" | "R" if sign or not below:
            sizes = [] if spelled(above) in ("", "+") else split(above, {r"\times", "*"})
            reals = app("in", member, app("R", *map(reader.value_of, sizes)))
            return reals if sizes else joined("and", bound or [reals])
        case "Z_bb" if sign or not (below or above):
            return joined("and", [app("in", member, INTEGERS), *bound])
        case "N_bb" if sign or not above:
            return app("and", app("in", member, INTEGERS), app(">=", member, int(not below)))
    reader.fail("this set is not read", token)


def _among(reader: Reader, member: Expr, parts: list[Tokens]) -> Expr:
    spellings = list(map(spelled, parts))
    if spellings == [r"\pm1"]:
        return app("in", member, app("set", -ONE, ONE))
    if r"\dots" not in spellings:
        return app("in", member, app("set", *map(reader.value_of, parts)))
    bounds = [app("in", member, INTEGERS), app(">=", member, reader.value_of(parts[0]))]
    if spellings[-1] != r"\dots":
        bounds.append(app("<=", member, reader.value_of(parts[-1])))
    return joined("and", bounds)


def cases(reader: Reader) -> Expr:
    pieces: list[Expr] = []
    environment = reader.take()
    for row in filter(None, split(environment.inner, {"\\\\"})):
        cells = [_trimmed(cell) for cell in split(row, {"&"})]
        if len(cells := [cell for cell in cells if cell]) != 2:
            reader.fail("a case needs a value, then & and a condition", row[0])
        value, holds = cells
        if _ELSE.fullmatch(spelled(holds)):
            pieces += [reader.value_of(value), TRUE]
        else:
            pieces += [reader.value_of(value), reader.within(holds, condition)]
    return app("Piecewise", *pieces) if pieces else reader.fail("there are no cases", environment)


def _trimmed(cell: Tokens) -> Tokens:
    def matters(token: Token) -> bool:
        filler = token.kind == "text" and _IF.fullmatch(token.text)
        return not filler and token.text not in (",", ".", ";", r"\quad")

    kept = [position for position, token in enumerate(cell) if matters(token)]
    return cell[kept[0] : kept[-1] + 1] if kept else ()
