"""Fractions, roots, sums, integrals, limits and derivatives."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from derive.language.expression import (
    ONE,
    TRUE,
    ZERO,
    App,
    Call,
    Expr,
    Num,
    Var,
    app,
    head_of,
    joined,
    operands,
    substitute,
)
from derive.language.latex import conditions, names
from derive.language.latex.conditions import split
from derive.language.latex.drafts import UNSAID, rewritten
from derive.language.latex.groups import Tokens
from derive.language.latex.notation import Doubt
from derive.language.latex.subscripts import flat_name
from derive.language.latex.tokens import spelled
from derive.language.values import MAX_ORDER

if TYPE_CHECKING:
    from derive.language.latex.grammar import Reader

_DIFFERENTIALS = {"d", r"\partial"}


def _root(reader: Reader) -> Expr:
    reader.take()
    if reader.peek().text == "[":
        degree = reader.value_of(reader.take().inner)
        return reader.value_of(reader.argument()) ** (1 / degree)
    return app("sqrt", reader.value_of(reader.argument()))


def _binomial(reader: Reader) -> Expr:
    reader.take()
    return app("binomial", reader.value_of(reader.argument()), reader.value_of(reader.argument()))


def _fraction(reader: Reader) -> Expr:
    reader.take()
    top, bottom = reader.argument(), reader.argument()
    differentials = top and bottom[1:] and {top[0].text, bottom[0].text} <= _DIFFERENTIALS
    if differentials and (bottom[1].kind == "name" or bottom[1].text in ("(", "{")):
        return _derivative(reader, top, bottom)
    return reader.value_of(top) / reader.value_of(bottom)


# Derivatives


def _derivative(reader: Reader, top: Tokens, bottom: Tokens) -> Expr:
    ordered = top[2:] and top[1].text == "^"
    order = reader.value_of(top[2:3]) if ordered else ONE
    if not (isinstance(order, Num) and order.value in range(1, MAX_ORDER + 1)):
        reader.fail(f"the order of a derivative is a whole number up to {MAX_ORDER}", top[0])
    written = top[3:] if ordered else top[1:]
    body = reader.value_of(written) if written else _operand(reader)
    targets = [reader.value_of(part) for part in split(bottom, {bottom[0].text})[1:]]
    steps = [_with_order(target) if order != ONE else (target, ONE) for target in targets]
    if sum(times.value for _, times in steps) != order.value:
        reader.fail("the orders above and below the line differ", top[0])
    for target, times in reversed(steps):
        body = app("diff", body, target, times)
    return body


def _with_order(target: Expr) -> tuple[Expr, Num]:
    match target:
        case App("**", (base, Num() as order)):
            return base, order
    return target, ONE


def _operand(reader: Reader) -> Expr:
    """What a derivative applies to: a bracket, or else the rest of the term."""
    start, bracketed = reader.position, reader.peek().kind == "group"
    first = reader.signed(type(reader).factor)
    more = reader.at_factor() or reader.peek().text in ("*", r"\times", "/")
    if not more or (bracketed and not reader.at_factor()) != reader.unusual(Doubt.REACH):
        return first
    reader.position = start
    return reader.signed()


def _gradient(reader: Reader) -> Expr:
    """`\\nabla_w f`, `\\nabla^2_w f` or `\\partial_x f`."""
    sign = reader.take()
    below, above = reader.scripts()
    if spelled(above) not in ("", "2"):
        reader.fail("this derivative is not read", sign)
    body = _operand(reader)
    if below:
        target = reader.value_of(below)
    elif sign.text == r"\nabla" and isinstance(body, Call) and len(body.args) == 1:
        target = body.args[0]
    elif sign.text == r"\nabla" and isinstance(body, Var) and reader.notation.values is not None:
        target = UNSAID
    else:
        reader.fail(f"{sign.text} does not say by which variable", sign)
    if sign.text == r"\partial":
        return app("diff", body, target, 2 if above else 1)
    return app("hessian" if above else "grad", body, target)


def primed(reader: Reader, base: Expr) -> Expr:
    """A prime after a bracket: a derivative if there is one variable, or else a transpose."""
    lone = base.names if len(base.names) == 1 else base.names & {"x"}
    capitals = any(name[0].isupper() for name in base.names)
    if lone and capitals == reader.unusual(Doubt.TRANSPOSE):
        return app("diff", base, Var(*lone), ONE)
    return app("T", base)


def evaluated(reader: Reader, body: Expr) -> Expr:
    """`f |_{x=a}`, or `[F]_a^b`."""
    below, above = reader.scripts()
    *named, low = split(below, {"="})
    variable = _variable(reader, named[0]) if named else Var(reader.notation.integrated)
    body = _binding(body, variable)
    if not low or not (named or (above and variable.name in body.names)):
        reader.fail("it is not clear which variable takes this value")

    def at(tokens: Tokens) -> Expr:
        point = reader.value_of(tokens)
        return app("Limit" if "oo" in point.heads else "Subs", body, variable, point)

    return at(split(above, {"="})[-1]) - at(low) if above else at(low)


# Sums, products, integrals and limits


def _variable(reader: Reader, tokens: Tokens) -> Var:
    match reader.value_of(tokens):
        case Var(name):
            return Var(name)
        case App("index", (Var(), *_)) as entry:
            return Var(flat_name(entry))
        case App("pi"):
            reader.fail("π is read as the constant, so it cannot vary", tokens[0])
    reader.fail("only a symbol is read as a bound variable", tokens[0])


def _binding(body: Expr, *variables: Var) -> Expr:
    """The body with each subscripted variable, such as the `x_1` of `dx_1`, as one name."""

    def change(node: Expr) -> Expr:
        is_entry = isinstance(node, App) and node.head == "index"
        return Var(flat_name(node)) if is_entry and Var(flat_name(node)) in variables else node

    return rewritten(body, change) if any("_" in v.name for v in variables) else body


def _big_operator(reader: Reader) -> Expr:
    sign = reader.take()
    head = "Sum" if sign.text == r"\sum" else "Product"
    below, above = reader.scripts()
    if not below:
        reader.fail(f"{sign.text} does not name its index", sign)
    indices, limits, excluded = _range(reader, below, above)
    body = _summand(reader, head, indices)
    if excluded:
        skipped = app("=", indices[0], excluded)
        body = app("Piecewise", ZERO if head == "Sum" else ONE, skipped, body, TRUE)
    if len(limits) == 1 and isinstance(listed := limits[0], App) and len(indices) == 1:
        terms = (substitute(body, {indices[0].name: value}) for value in listed.args)
        return joined("+" if head == "Sum" else "*", terms)
    for index in reversed(indices):
        body = app(head, body, index, *limits)
    return body


def _range(
    reader: Reader, below: Tokens, above: Tokens
) -> tuple[list[Var], list[Expr], Expr | None]:
    """The indices, their limits or their set, and a value that is left out."""
    signs = [token.text for token in below if token.text in ("=", r"\in", "!=", "<=")]
    first, *rest = split(below, signs)
    if signs == ["<=", "<="]:
        return [_variable(reader, rest[0])], [*map(reader.value_of, (first, rest[1]))], None
    indices = [_variable(reader, part) for part in split(first, {","})]
    top = [reader.value_of(split(above, {"="})[-1])] if above else []
    match signs:
        case ["="] if top:
            return indices, [reader.value_of(rest[0]), *top], None
        case []:
            return indices, [ONE, *top] if top else [], None
        case ["!="] if len(indices) == 1:
            return indices, [ONE, *top] if top else [], reader.value_of(rest[0])
        case [r"\in"] if not top and rest[0] and rest[0][0].text == r"\{":
            match reader.within(rest[0], lambda inner: conditions.membership(inner, indices[0])):
                case App("in", (_, listed)):
                    return indices, [listed], None
                case App("and", (_, App(">=", (_, low)), App("<=", (_, high)))):
                    return indices, [low, high], None
        case [r"\in"] if not top:
            return indices, [_variable(reader, rest[0])], None
    reader.fail("this range is not read", below[0])


def _summand(reader: Reader, head: str, indices: list[Var]) -> Expr:
    """A sum reaches as far as its index does; so does a product, within its term."""
    read = _multiplicand if head == "Product" else _terms
    return _binding(read(reader, indices), *indices)


def _last_with(parts: Sequence[Expr], indices: list[Var]) -> int | None:
    names = {index.name for index in indices}
    using = (k for k, part in enumerate(parts) if _binding(part, *indices).names & names)
    return max(using, default=None)


def _terms(reader: Reader, indices: list[Var]) -> Expr:
    first = reader.peek()
    terms, ends = [reader.signed()], [reader.position]
    while reader.peek().text in ("+", "-") and reader.peek(1).text != r"\sum":
        terms.append(reader.signed())
        ends.append(reader.position)
    last = _last_with(terms, indices) or 0
    is_bracketed = first.kind == "group" and head_of(terms[0]) != "*"
    if terms[last + 1 :] and not is_bracketed and reader.unusual(Doubt.REACH):
        last = len(terms) - 1
    reader.position = ends[last]
    return reader.since(first, joined("+", terms[: last + 1])) if last else terms[0]


def _multiplicand(reader: Reader, indices: list[Var]) -> Expr:
    first, start = reader.peek(), reader.position
    whole = reader.signed()
    factors, end = operands("*", whole), reader.position
    last = _last_with(factors, indices)
    if last is None or last == len(factors) - 1 or end == start + 1 or reader.unusual(Doubt.REACH):
        return whole
    reader.position = start
    kept = [reader.factor()]
    while len(kept) <= last and reader.position < end:
        reader.accept("*", r"\times")
        kept.append(reader.signed(type(reader).factor))
    return reader.since(first, joined("*", kept)) if kept[1:] else kept[0]


def at_differential(reader: Reader) -> bool:
    return reader.peek().text == "d" and reader.peek(1).kind == "name"


def _integral(reader: Reader) -> Expr:
    sign = reader.take()
    below, above = reader.scripts()
    reader.integrals += 1
    body = ONE if at_differential(reader) else reader.value()
    reader.integrals -= 1
    if not at_differential(reader):
        reader.fail("the integral does not end with a differential such as dx", sign)
    reader.take()
    length = 3 if reader.peek(1).text == "_" else 1
    variable = _variable(reader, tuple(reader.take() for _ in range(length)))
    if reader.peek().text == "^" or (reader.peek().text == "(" and not reader.integrals):
        reader.fail("only a symbol is read as a bound variable")
    body = _binding(body, variable)
    if below and above:
        low, high = (reader.value_of(split(limit, {"="})[-1]) for limit in (below, above))
        return app("Integral", body, variable, low, high)
    region = [Var(spelled(below).replace("\\", ""))] if below else []
    return app("Integral", body, variable, *region)


def _limit(reader: Reader) -> Expr:
    sign = reader.take()
    parts = split(reader.scripts()[0], {r"\to"})
    if len(parts) != 2 or spelled(parts[1]).rstrip("}").endswith(("+", "-")):
        reader.fail(r"only a two-sided limit such as \lim_{x \to 0} is read", sign)
    variable = _variable(reader, parts[0])
    return app("Limit", _summand(reader, "Sum", [variable]), variable, reader.value_of(parts[1]))


def _optimum(reader: Reader) -> Expr:
    sign = reader.take()
    kind = sign.text[4:] or (reader.accept(r"\max", r"\min") or reader.refuse()).text[1:]
    below, _ = reader.scripts()
    if not below:
        reader.fail(f"arg {kind} does not name its variable", sign)
    variable = _variable(reader, below)
    return app(f"arg{kind}", _binding(reader.value(), variable), variable)


def _bound(reader: Reader) -> Expr:
    return names.extremum(reader, reader.take().text[1:], reader.scripts()[0])


FORMS: dict[str, Callable[[Reader], Expr]] = {
    r"\frac": _fraction, r"\sqrt": _root, r"\binom": _binomial,
    r"\sum": _big_operator, r"\prod": _big_operator, r"\int": _integral, r"\lim": _limit,
    r"\nabla": _gradient, r"\partial": _gradient, r"\sup": _bound, r"\inf": _bound,
    r"\arg": _optimum, r"\argmax": _optimum, r"\argmin": _optimum,
    "cases": conditions.cases, "dcases": conditions.cases,
}  # fmt: skip
