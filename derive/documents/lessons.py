"""What a chain teaches the rest of the document: conditions, constraints and definitions."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from derive.documents.definitions import (
    DENSITIES,
    Definition,
    is_constant,
    is_name,
    is_slope,
    recurs,
    stems,
)
from derive.documents.facts import Context, Fact, LastEquation
from derive.documents.roles import Setting
from derive.documents.sides import ORDERS, Chain, Side
from derive.language.expression import MOMENTS, ZERO, Call, Expr, Var, app, head_of, joined
from derive.language.latex.drafts import family


def conditions(chain: Chain) -> list[Expr] | None:
    """*A bound on a symbol, or its membership of a set, is a condition.*"""
    signs, drafts = [sign.text for sign in chain.signs], [side.draft for side in chain.sides]
    subjects = [d for side in (*chain.also, chain.sides[0]) if (d := side.draft) is not None]
    if signs == [r"\in"] and drafts[0] is not None:
        return [c for member in subjects if (c := chain.sides[1].containing(member)) is not None]
    values = [draft for draft in drafts if draft is not None]
    if len(values) < len(drafts) or not set(signs) <= set(ORDERS):
        return None
    if not any(map(family, values)) or any(value.size > 4 for value in values):
        return None
    pairs = zip(signs, pairwise(values), strict=True)
    links = [app(sign, a, b) for sign, (a, b) in pairs if "oo" not in a.heads | b.heads]
    others = [app(signs[0], subject, values[1]) for subject in subjects[:-1] if len(signs) == 1]
    return [*others, *([joined("and", links)] if links else [])]


def lessons(chain: Chain, setting: Setting, context: Context) -> Iterator[Fact]:
    """*The newest value of a name carries forward*, and so does an equation that is no identity."""
    if chain.signs[0].text == r"\sim" and family(drawn := chain.sides[0].draft or ZERO):
        yield app("random", Var(str(family(drawn)).rstrip("_")))
    run = chain.first_run()
    line = setting.formula.line_at(chain.signs[0].start)
    for position, side in enumerate(run if run[1:] else ()):
        if side.draft is not None and not (position and is_constant(side.draft)):
            values = run[position + 1 :] or run[-2:-1]
            is_reversed = side is run[-1] and chain.signs[position - 1].text == "="
            for found in _definition(side.draft, values, position > 0, line, setting, context):
                yield replace(found, is_reversed=is_reversed)
    readable = [side for side in run if side.draft is not None]
    if len(readable) < 2 or readable[-1] is not run[-1]:
        return
    is_fixed = is_constant(run[-1].read())
    sides = (readable[-2 if is_fixed else 0], run[-1])
    last = context.last_equation
    before = last.sides if last and last.formula is setting.formula else None
    is_later_row = before is not None and (chain.is_row or chain.follows_arrow)
    context.last_equation = LastEquation(sides, setting.formula, context.clock, before)
    may_be_identity = stems(sides[0].read()) == stems(sides[1].read()) and not setting.is_supposed
    is_constraint = is_fixed or (len(run) == 2 and not is_later_row and not may_be_identity)
    named = sides[:1] if is_fixed else sides
    is_named = any(is_name(side.read()) for side in named) and not recurs(*map(Side.read, sides))
    if is_constraint and stems(sides[0].read() - sides[1].read()) and not is_named:
        yield sides


def _definition(
    name: Expr, values: list[Side], is_inner: bool, line: int, setting: Setting, context: Context
) -> Iterator[Definition]:
    if not (is_name(name) or is_slope(name) or head_of(name) in MOMENTS):
        return
    at_a_point = isinstance(name, Call) and not all(map(family, name.args))
    is_announced = setting.is_supposed and name.names
    if (is_inner or (at_a_point and not is_announced)) and context.value_of(name):
        return
    usable = [side for side in values if side.draft is not None and not recurs(name, side.draft)]
    if not family(name) and head_of(name) not in MOMENTS and name.names:
        usable = [side for side in usable if side.draft != ZERO]  # f(x) = 0 is being solved
        if not usable and all(side.draft is not None for side in values):
            return
    ignores_arguments = usable and name.names and not name.names & usable[-1].read().names
    is_function = isinstance(name, Call) and name.name not in DENSITIES
    if is_function and ignores_arguments and not is_announced and context.value_of(name):
        return  # it is the function's value at some point
    is_stated = setting.is_stated and not setting.is_supposed
    yield Definition(
        name, usable[-1] if usable else None, context.clock, line, is_slope(name), is_stated
    )
