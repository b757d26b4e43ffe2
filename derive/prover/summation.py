"""Relations between sums that their normal forms do not settle."""

from collections.abc import Iterator
from fractions import Fraction

from derive.language.expression import (
    INTEGERS,
    ONE,
    RELATIONS,
    ZERO,
    App,
    Expr,
    Var,
    app,
    fresh,
    joined,
    negation,
    substitute,
    target_name,
    with_children,
)
from derive.language.meaning import condition, constant
from derive.prover.algebra.reading import read
from derive.prover.algebra.trees import tree
from derive.prover.classical import inequalities_about
from derive.prover.scope import Scope, with_plain_indices
from derive.prover.tidy import number, plus, times

MAX_PEELED = 4
MAX_SUMS = 6

Range = tuple[Expr, Expr]


def shows(relation: App, scope: Scope) -> bool:
    if scope.search.tactics > 2:
        return False
    gap = relation.args[0] - relation.args[1]
    expanded = with_plain_indices(scope.compute(lambda field: tree(field, read(field, gap))))
    return (
        _by_terms(relation.head, gap, scope)
        or _by_common_range(relation.head, expanded, scope)
        or _by_logarithms(relation, scope)
        or _by_terms(relation.head, expanded, scope)
        or _by_rearranging(relation.head, expanded, scope)
        or _by_classical_inequalities(relation, expanded, scope)
    )


def outermost(expr: Expr, *heads: str) -> Iterator[App]:
    if isinstance(expr, App) and expr.head in heads:
        yield expr
    elif expr.heads.intersection(heads):
        for child in expr.children:
            yield from outermost(child, *heads)


def _finite(expr: Expr, *heads: str) -> list[App]:
    return [total for total in dict.fromkeys(outermost(expr, *heads)) if "oo" not in total.heads]


def _by_terms(sign: str, gap: Expr, scope: Scope) -> bool:
    """Write the gap as one sum, and compare a typical term with zero."""
    ranges = dict.fromkeys(total.args[2:] for total in outermost(gap, "Sum"))
    index = fresh("i", scope.names | gap.names)
    for low, high in list(ranges)[:2]:
        term, rest = _as_one_sum(gap, (low, high), index)
        if term == ZERO or "oo" in (low + high).heads:
            continue
        has_terms = app("<=", low, high)
        typical = scope.assuming(
            app("in", index, INTEGERS), condition("a <= i <= b", a=low, i=index, b=high)
        )
        goal = app(sign, plus(term, rest / (high - low + 1)), 0)
        if sign == "!=" or not typical.shows(goal):
            continue
        if scope.shows(has_terms) or scope.assuming(negation(has_terms)).shows(app(sign, gap, 0)):
            scope.note("term by term")
            return True
    return False


def _as_one_sum(expr: Expr, limits: Range, index: Var) -> tuple[Expr, Expr]:
    """A term and a rest, such that `expr` is the sum of the term over this range, plus the rest."""
    match expr:
        case App("Sum", (body, Var(name), low, high)) if (low, high) == limits:
            return substitute(body, {name: index}), ZERO
        case App("+", members):
            terms, rests = zip(*(_as_one_sum(m, limits, index) for m in members), strict=True)
            return plus(*terms), plus(*rests)
        case App("neg" | "*" | "/" as head, members):
            for k, member in enumerate(members[:1] if head == "/" else members):
                pair = _as_one_sum(member, limits, index)
                if pair[0] != ZERO:
                    term, rest = (
                        App(head, (*members[:k], part, *members[k + 1 :])) for part in pair
                    )
                    return term, rest if pair[1] != ZERO else ZERO
    return ZERO, expr


def _by_logarithms(relation: App, scope: Scope) -> bool:
    """Compare two products by their logarithms, or factor by factor."""
    match relation:
        case App("=", (App("Product", (a, Var(i), *ends)), App("Product", (b, Var(j), *same)))) if (
            ends == same
        ):
            index = fresh(i, scope.names | relation.names)
            factors = app("=", substitute(a, {i: index}), substitute(b, {j: index}))
            inside = condition("a <= i <= b", a=ends[0], i=index, b=ends[1])
            if scope.shows(app("forall", app("given", inside, factors), index)):
                scope.note("factor by factor")
                return True
    if "Product" not in relation.heads or all(side.heads & {"log"} for side in relation.args):
        return False
    logs = App(relation.head, tuple(app("log", side) for side in relation.args))
    return all(scope.shows(app(">", side, 0)) for side in relation.args) and scope.shows(logs)


def _by_common_range(sign: str, gap: Expr, scope: Scope) -> bool:
    """Shift indices so that entries agree, or else so that ranges start alike; peel the ends."""
    totals = _finite(gap, "Sum", "Product")
    tried = []
    for shift in (_offset_of_entries, lambda total: 1 - _offset(total.args[2], scope)):
        shifted = {total: _shifted(total, shift(total)) for total in totals}
        cores = _cores(list(shifted.values()), scope)
        peeled = {total: _peeled(moved, cores, scope) for total, moved in shifted.items()}
        if peeled in tried or all(total == result for total, result in peeled.items()):
            continue
        tried.append(peeled)
        fits = joined("and", (app("<=", low, high + 1) for low, high in cores))
        goal = app(sign, _replaced(gap, peeled), 0)
        if scope.assuming(fits).shows(goal) and (
            scope.shows(fits) or scope.assuming(negation(fits)).shows(app(sign, gap, 0))
        ):
            scope.note("shifting and peeling terms")
            return True
    return False


def _offset(expr: Expr, scope: Scope) -> Fraction:
    return scope.compute(lambda field: read(field, expr).offset)


def _offset_of_entries(total: App) -> Fraction:
    """The 1 of `x[i + 1]`."""
    body, variable, *_ = total.args
    for entry in outermost(body, "index"):
        for index in entry.args[1:]:
            values = [
                constant(substitute(index, {target_name(variable): at})) for at in (ZERO, ONE)
            ]
            if values[0] is not None and values[1] == values[0] + 1:
                return values[0]
    return Fraction(0)


def _shifted(total: App, offset: Fraction) -> App:
    body, variable, low, high = total.args
    if not offset or offset.denominator > 1:
        return total
    body = substitute(body, {target_name(variable): variable + number(-offset)})
    return app(total.head, body, variable, low + number(offset), high + number(offset))


def _distance(first: Expr, last: Expr, scope: Scope) -> int | None:
    steps = constant(scope.simplify(last - first))
    return int(steps) if steps is not None and abs(steps) <= MAX_PEELED else None


def _cores(totals: list[App], scope: Scope) -> list[Range]:
    """For each family of ranges that differ by a few terms, the part that they all share."""
    cores: list[Range] = []
    for low, high in (total.args[2:] for total in totals):
        for k, (start, end) in enumerate(cores):
            later, longer = _distance(start, low, scope), _distance(end, high, scope)
            if later is not None and longer is not None:
                cores[k] = (low if later > 0 else start, high if longer < 0 else end)
                break
        else:
            cores.append((low, high))
    return cores


def _peeled(total: App, cores: list[Range], scope: Scope) -> Expr:
    body, variable, low, high = total.args
    for start, end in cores:
        before, after = _distance(low, start, scope), _distance(end, high, scope)
        if before is not None and after is not None and min(before, after) >= 0 and before + after:
            places = [low + k for k in range(before)] + [high - k for k in range(after)]
            ends = (substitute(body, {target_name(variable): place}) for place in places)
            core = app(total.head, body, variable, start, end)
            return (plus if total.head == "Sum" else times)(core, *ends)
    return total


def _replaced(expr: Expr, totals: dict[App, Expr]) -> Expr:
    if isinstance(expr, App) and expr.head in {"Sum", "Product"}:
        return totals.get(expr, expr)
    return with_children(expr, (_replaced(child, totals) for child in expr.children))


def _by_rearranging(sign: str, gap: Expr, scope: Scope) -> bool:
    totals = _finite(gap, "Sum", "Product")
    changes = {total: new for total in totals if (new := _rearranged(total, totals, scope))}
    if changes and scope.shows(app(sign, _replaced(gap, changes), 0)):
        scope.note("rearranging terms")
        return True
    return False


def _rearranged(total: App, others: list[App], scope: Scope) -> Expr | None:
    """Counted forwards, cut where a shorter one ends, or over a triangle by columns."""
    body, written, low, high = total.args
    i = fresh(target_name(written), scope.names | total.names)  # no condition is about an index
    body, name = substitute(body, {target_name(written): i}), i.name
    if any(scope.shows_directly(app("=", step, -1)) for step in _strides(body, name)):
        return app(total.head, substitute(body, {name: low + high - i}), i, low, high)
    for start, cut in (other.args[2:] for other in others):
        is_inside = condition("a - 1 <= cut <= b", a=low, cut=cut, b=high)
        if start == low and _distance(cut, high, scope) is None and scope.shows(is_inside):
            halves = (app(total.head, body, i, *ends) for ends in ((low, cut), (cut + 1, high)))
            return (plus if total.head == "Sum" else times)(*halves)
    for inner in outermost(body, "Sum") if total.head == "Sum" else ():
        j, (first, last) = fresh("j", body.names | total.names | i.names), inner.args[2:]
        term, rest = _as_one_sum(body, (first, last), j)
        lead = _distance(i, last, scope)
        if rest != ZERO or lead is None or name in first.names | total.names:
            continue
        if scope.shows(app(">=", first - lead, low)):
            return app("Sum", app("Sum", term, i, j - lead, high), j, first, high + lead)
    return None


def _strides(body: Expr, name: str) -> Iterator[Expr]:
    """How far the index of each entry moves from one term to the next."""
    for entry in outermost(body, "index"):
        for index in (index for index in entry.args[1:] if name in index.names):
            yield substitute(index, {name: ONE}) - substitute(index, {name: ZERO})


def _by_classical_inequalities(relation: App, expanded: Expr, scope: Scope) -> bool:
    if relation.head == "=":
        return False
    stated = (c for c in scope.domain.constraints if isinstance(c, App) and c.head in RELATIONS)
    totals = _finite(joined("and", (relation, expanded, *stated)), "Sum")
    totals = [total for total in totals if not scope.missing(total)][:MAX_SUMS]
    for name, facts in inequalities_about(totals, relation, scope):
        narrower = scope.assuming(*facts)
        if narrower is not scope and narrower.shows_directly(relation):
            scope.note(name)
            return True
    return False
