"""Assumptions that authors leave unsaid. A step that holds under one of them raises no alarm."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations

from derive.documents.readings import symbols
from derive.errors import InputError
from derive.language.claim import Claim, sequences
from derive.language.domain import Domain
from derive.language.expression import (
    INTEGERS,
    ONE,
    PI,
    ZERO,
    App,
    Expr,
    Num,
    Var,
    app,
    head_of,
    occurrences,
    substitute,
    target_name,
    transform,
    walk,
)
from derive.language.meaning import constant
from derive.numeric import screen

Narrowed = Iterator[tuple[str, Claim]]

_KINKED = {"Abs", "Max", "Min", "sign"}
_BRANCHED = _KINKED | {"Piecewise", "sqrt", "asin", "acos", "atan"}
_ANGLES = {"sin", "cos", "tan"}
_DIMENSIONS = frozenset("nNdDkKmMpqrv")
_BOUNDS = {"<", "<=", ">", ">=", "and"}


def holds(claim: Claim) -> bool:
    """At a glance, which is no verdict."""
    try:
        return screen(claim)
    except InputError:
        return False


def positive(claim: Claim) -> Claim:
    """Every variable that the document has not bounded is positive, unless it plainly is not."""
    bounds = (c for c in claim.domain.constraints if head_of(c) in _BOUNDS and len(c.names) == 1)
    negated = (n.args[0] for n in occurrences(claim.statement, "log", "sqrt"))
    exempt = frozenset[str]().union(
        *(bound.names for bound in bounds),
        *(part.names for part in negated if head_of(part) == "neg" and len(part.names) == 1),
    )
    return claim.assuming(*(app(">", x, ZERO) for x in _numbers(claim) if not x.names & exempt))


def rounded(claim: Claim) -> Claim | None:
    """A value that is given in decimals is right to within its last digit."""
    for exact, written in ((claim.left, claim.right), (claim.right, claim.left)):
        decimals = [node for node in walk(written) if isinstance(node, Num) and node.digits]
        is_figure = written.size <= 5 and written.heads <= {"neg", "*", "/", "**"}
        if len(decimals) == 1 and is_figure and not claim.statement.names:
            places = len(str(decimals[0]).partition(".")[2])
            slack = abs(constant(written) or Fraction()) / (decimals[0].value or 1) / 10**places
            gap = app("Abs", exact - written)
            return replace(claim, left=gap, relation="<=", right=Num(slack))
    return None


def narrowings(claim: Claim, has_arrays: bool) -> Narrowed:
    """Each assumption that is plausible here, and the claim under it."""
    yield from _regions(claim)
    claim = positive(claim)
    yield from _kinds_of_number(claim)
    yield from _units(claim)
    summed = [target_name(x) for x in _numbers(claim) if len(x.children) == 2]
    for group in dict.fromkeys([*((name,) for name in summed), tuple(summed)]):
        if group and (narrowed := reduce(_normalised, group, claim)) != claim:
            yield f"if the {' and the '.join(group)} sum to one", narrowed
    subscripts = {
        part for entry in occurrences(claim.statement, "index") for part in entry.args[1:]
    }
    free = sorted(symbols(claim.statement) & set(map(str, subscripts)))
    for sign in ("!=", "=") if len(free) == 2 else ():
        yield f"if {f' {sign} '.join(free)}", claim.assuming(app(sign, *map(Var, free)))
    if pairs := list(combinations(map(Var, sorted(claim.domain.random)), 2)):
        yield "if they are independent", claim.assuming(*(app("independent", *p) for p in pairs))
    if has_arrays:  # read as numbers, they have one entry
        sizes = sorted(symbols(claim.statement) & _DIMENSIONS)
        for group in dict.fromkeys([*((size,) for size in sizes), tuple(sizes)]):
            ones = dict.fromkeys(group, ONE)
            left, right = substitute(claim.left, ones), substitute(claim.right, ones)
            yield "in one dimension", replace(claim, left=left, right=right)


def _numbers(claim: Claim) -> list[Expr]:
    """Each scalar variable, and a typical entry of each sequence, unless its values are listed."""
    whole = app("and", claim.statement, *claim.domain.constraints)
    ranks = sequences(whole, claim.domain)
    listed = (c.children[0] for c in claim.domain.conditions if "set" in c.heads)
    fixed = {*claim.domain.shapes, *claim.domain.functions, *map(target_name, listed)}
    return [
        app("index", Var(name), *map(Var, ("#i", "#j", "#k", "#l")[: ranks[name]]))
        if name in ranks
        else Var(name)
        for name in sorted(whole.names - fixed)
    ]


def _regions(claim: Claim) -> Narrowed:
    """Where a function has branches, the author may have one of them in mind."""
    statement, numbers = claim.statement, _numbers(claim)
    powers = [(node.args[0], constant(node.args[1])) for node in occurrences(statement, "**")]
    has_root = any(power is not None and power.denominator > 1 for _, power in powers)
    if not (statement.heads & _BRANCHED or has_root or claim.relation != "="):
        return
    # The document's own bounds may have been meant for another passage.
    indices = {part for entry in occurrences(statement, "index") for part in entry.args[1:]}
    kept = (
        c
        for c in claim.domain.conditions
        if head_of(c) not in _BOUNDS or indices & set(c.children) or "(" in "".join(c.names)
    )
    free = replace(claim, domain=Domain(tuple(kept)))

    def where(base: Claim, sign: str, bound: Fraction | int, values: list[Expr]) -> Claim:
        return base.assuming(*(app(sign, value, bound) for value in values))

    above_zero = where(free, ">", 0, numbers)
    yield "if the variables are positive", above_zero
    yield "if the variables are small", where(above_zero, "<", Fraction(1, 2), numbers)
    yield "if the variables are large", where(free, ">", 3, numbers)
    has_cases = "Piecewise" in statement.heads or any(power is None for _, power in powers)
    if statement.heads & _KINKED and not has_cases:
        yield "if the variables are negative", where(free, "<", 0, numbers)
    parts = [node.args[0] for node in occurrences(statement, "Abs", "sign")]
    parts += [node.args[0] - node.args[1] for node in occurrences(statement, "Max", "Min")]
    parts += [base for base, power in powers if power == 2 and head_of(base) == "+"]
    parts = [part for part in parts if part.names and part.names <= statement.names]
    for sign in (">", "<") if parts else ():
        yield "for some signs of its terms", where(above_zero, sign, 0, parts)


def _kinds_of_number(claim: Claim) -> Narrowed:
    """Exponents may be whole numbers, and a label has two values."""
    statement, numbers = claim.statement, _numbers(claim)
    exponents = [node.args[1] for node in occurrences(statement, "**")]
    raised = [x for x in numbers if any(target_name(x) in part.names for part in exponents)]
    if raised or statement.heads & {*_ANGLES, "floor", "ceiling", "binomial"}:
        counts = [x for x in numbers if x in raised or str(x) in _DIMENSIONS]
        yield "for whole numbers", claim.assuming(*(app("in", x, INTEGERS) for x in counts))
    for x in numbers:
        name = target_name(x)
        is_label = name in ("y", "y_", "y_i", "y_n", "t")
        is_switch = (is_label or x in raised) and f"1 - {name}" in str(statement)
        others = [c for c in claim.domain.conditions if c.children[:1] != (x,)]
        for value in [ZERO] * (is_switch or (is_label and x in raised)) + [-ONE] * is_label:
            alone, binary = (
                replace(claim, domain=Domain((*others, app("in", x, app("set", *values)))))
                for values in ([value], [value, ONE])
            )
            if holds(alone):  # or else it might hold only because that value is undefined
                yield f"if {name} is {value} or 1", binary


def _units(claim: Claim) -> Narrowed:
    statement = claim.statement
    for base in (2, 10) if "log" in statement.heads else ():
        yield f"with logarithms to base {base}", _rewritten(claim, partial(_in_base, base))
    if statement.heads & _ANGLES and not statement.names:
        yield "with angles in degrees", _rewritten(claim, _in_degrees)
    gap = replace(claim, left=app("Abs", claim.left - claim.right), relation="<")
    figure = str(claim.right) if isinstance(claim.right, Num) and not statement.names else ""
    if figure.endswith("00") or any(isinstance(n, Num) and n.digits for n in walk(statement)):
        yield "to within rounding", replace(gap, right=app("Abs", claim.left) / 20)
    if figure.isdigit():
        yield "to a whole number", replace(gap, right=ONE)
    for factor in () if statement.names else (100, Fraction(1, 100)):
        off = app("Abs", claim.left * factor - claim.right)
        yield "as a percentage", replace(gap, left=off, right=app("Abs", claim.right) / 50)


def _normalised(claim: Claim, name: str) -> Claim:
    for total in occurrences(claim.statement, "Sum"):
        if (entry := app("index", Var(name), total.args[1])) in set(walk(total)):
            return claim.assuming(app("=", app("Sum", entry, *total.args[1:]), ONE))
    return claim


def _in_base(base: int, node: Expr) -> Expr:
    return node / app("log", base) if head_of(node) == "log" else node


def _in_degrees(node: Expr) -> Expr:
    is_angle = isinstance(node, App) and node.head in _ANGLES
    return app(head_of(node), node.children[0] * PI / 180) if is_angle else node


def _rewritten(claim: Claim, change: Callable[[Expr], Expr]) -> Claim:
    return replace(claim, left=transform(claim.left, change), right=transform(claim.right, change))
