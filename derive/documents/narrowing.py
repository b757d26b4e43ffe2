"""Assumptions that authors leave unsaid. A step that holds under one of them raises no alarm."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

from derive.documents.models import nodes
from derive.errors import InputError
from derive.language.claim import Claim, sequences
from derive.language.domain import Domain
from derive.language.expression import (
    INTEGERS,
    ONE,
    PI,
    ZERO,
    Expr,
    Num,
    Var,
    app,
    substitute,
    target_name,
    transform,
    walk,
)
from derive.language.latex.drafts import head_of
from derive.numeric import screen

_BRANCHED = {"Abs", "sqrt", "Max", "Min", "sign", "Piecewise", "asin", "acos", "atan", "**"}
_ANGLES = {"sin", "cos", "tan"}
_DIMENSIONS = frozenset("nNdDkKmMpqrv")
_ORDERS = {"<", "<=", ">", ">=", "and"}


def holds(claim: Claim, or_else: Claim | None = None) -> bool:
    """At a glance. `or_else` is looked at in its place if no point of it could be tried."""
    try:
        if screen(claim):
            return True
        return (
            or_else is not None
            and or_else != claim
            and "neg" in claim.statement.heads
            and _undefined_for_positive(claim)
            and screen(or_else)
        )
    except InputError:
        return False


def _undefined_for_positive(claim: Claim) -> bool:
    return any(head_of(node.args[0]) == "neg" for node in nodes(claim.statement, "log", "sqrt"))


def _numbers(claim: Claim) -> list[Expr]:
    """Each scalar variable, and a typical entry of each sequence."""
    whole = app("and", claim.statement, *claim.domain.constraints)
    ranks = sequences(whole, claim.domain)
    listed = (c.children[0] for c in claim.domain.conditions if "set" in c.heads)
    fixed = {*claim.domain.shapes, *claim.domain.functions, *map(target_name, listed)}
    return [
        app("index", Var(name), *(Var(f"#{k}") for k in range(ranks[name])))
        if name in ranks
        else Var(name)
        for name in sorted(whole.names - fixed)
    ]


def _unbounded(claim: Claim) -> Claim:
    """Without the document's bounds, which may have been meant for another passage."""
    kept = (c for c in claim.domain.conditions if head_of(c) not in _ORDERS or _is_range(c, claim))
    return replace(claim, domain=Domain(tuple(kept)))


def _is_range(condition: Expr, claim: Claim) -> bool:
    """Whether it bounds an index or a probability."""
    indices = (part for entry in nodes(claim.statement, "index") for part in entry.args[1:])
    return "(" in "".join(condition.names) or any(index in condition.children for index in indices)


def positive(claim: Claim) -> Claim:
    """Every variable that the document has not bounded is positive."""
    bounded = frozenset[str]().union(
        *(c.names for c in claim.domain.constraints if head_of(c) in _ORDERS and len(c.names) == 1)
    )
    return claim.assuming(*(app(">", x, ZERO) for x in _numbers(claim) if not x.names & bounded))


def narrowings(claim: Claim, has_arrays: bool) -> Iterator[tuple[str, Claim]]:
    """Each assumption that is plausible here, and the claim under it."""
    numbers, heads = _numbers(claim), claim.statement.heads
    free = _unbounded(claim)
    if heads & _BRANCHED or claim.relation != "=":
        above_zero = free.assuming(*(app(">", x, ZERO) for x in numbers))
        yield "if the variables are positive", above_zero
        yield (
            "if the variables are small",
            above_zero.assuming(*(app("<", x, Fraction(1, 2)) for x in numbers)),
        )
        yield "if the variables are large", free.assuming(*(app(">", x, 3) for x in numbers))
        yield "if the variables are negative", free.assuming(*(app("<", x, ZERO) for x in numbers))
        signed = [node.args[0] for node in nodes(claim.statement, "Abs", "sign")]
        signed += [a - b for a, b in (n.args[:2] for n in nodes(claim.statement, "Max", "Min"))]
        signed += [n.args[0] for n in nodes(claim.statement, "**") if head_of(n.args[0]) == "+"]
        for sign in (">", "<") if signed else ():
            usable = (part for part in signed if part.names <= claim.statement.names)
            yield (
                "for some signs of its terms",
                above_zero.assuming(*(app(sign, part, ZERO) for part in usable)),
            )
    claim = positive(claim)
    exponents = [node.args[1] for node in nodes(claim.statement, "**")]
    whole = [x for x in numbers if any(x.names & part.names for part in exponents)]
    if whole or heads & {"sin", "cos", "floor", "ceiling", "binomial"}:
        counts = [x for x in numbers if x in whole or str(x) in _DIMENSIONS]
        yield "for whole numbers", claim.assuming(*(app("in", x, INTEGERS) for x in counts))
    for x in numbers:
        name = str(x.children[0] if x.children else x)
        if name.split("_")[0] in ("y", "t") or (
            x in whole and f"1 - {name}" in str(claim.statement)
        ):
            for other in (ZERO, -ONE):
                binary = _with_only(claim, x, app("in", x, app("set", other, ONE)))
                yield f"if {name} is {other} or 1", binary
        if len(x.children) == 2 and heads & {"Sum"}:
            yield f"if the {name} sum to one", _normalised(claim, name)
    if has_arrays:
        for size in sorted(claim.statement.names & _DIMENSIONS):
            yield f"with {size} as the dimension", _changed(claim, {size: ONE})
        yield "in one dimension", _changed(claim, dict.fromkeys(_DIMENSIONS, ONE))
    for base in (2, 10) if "log" in heads else ():
        yield f"with logarithms to base {base}", _rewritten(claim, partial(_in_base, base))
    if heads & _ANGLES and not claim.statement.names:
        yield "with angles in degrees", _rewritten(claim, _in_degrees)
    if any(isinstance(node, Num) and node.digits for node in walk(claim.statement)):
        close = app("Abs", claim.left - claim.right), app("Abs", claim.left) / 20
        yield "roughly", replace(claim, left=close[0], relation="<=", right=close[1])


def _with_only(claim: Claim, x: Expr, condition: Expr) -> Claim:
    kept = (c for c in claim.domain.conditions if c.children[:1] != (x,))
    return replace(claim, domain=Domain((*kept, condition)))


def _sides(claim: Claim, left: Expr, right: Expr) -> Claim:
    return replace(claim, left=left, right=right)


def _changed(claim: Claim, values: dict[str, Expr]) -> Claim:
    return _sides(claim, *(substitute(side, values) for side in (claim.left, claim.right)))


def _normalised(claim: Claim, name: str) -> Claim:
    for total in nodes(claim.statement, "Sum"):
        if (entry := app("index", Var(name), total.args[1])) in set(walk(total)):
            return claim.assuming(app("=", app("Sum", entry, *total.args[1:]), ONE))
    return claim


def _in_base(base: int, node: Expr) -> Expr:
    return node / app("log", base) if head_of(node) == "log" else node


def _in_degrees(node: Expr) -> Expr:
    return app(head_of(node), node.children[0] * PI / 180) if head_of(node) in _ANGLES else node


def _rewritten(claim: Claim, change: Callable[[Expr], Expr]) -> Claim:
    return _sides(claim, transform(claim.left, change), transform(claim.right, change))


def rounded(claim: Claim) -> Claim | None:
    """A value that is given in decimals is right to within its last digit."""
    for exact, written in ((claim.left, claim.right), (claim.right, claim.left)):
        decimals = [node for node in walk(written) if isinstance(node, Num) and node.digits]
        if len(decimals) == 1 and not claim.statement.names and written.size <= 5:
            (number,) = decimals
            unit = Num(Fraction(1, 10 ** len(str(number).partition(".")[2])))
            slack = transform(written, lambda node: unit if node == number else node)  # noqa: B023
            if written.heads <= {"neg", "*", "/", "**"}:
                slack = slack.children[0] if head_of(slack) == "neg" else slack
                return replace(claim, left=app("Abs", exact - written), relation="<=", right=slack)
    return None
