"""Definite integrals: split the range where the integrand breaks, then integrate term by term."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from derive.language.domain import index_range
from derive.language.expression import (
    INFINITY,
    ONE,
    RELATIONS,
    ZERO,
    App,
    Expr,
    Var,
    app,
    head_of,
    joined,
    lift,
    negation,
    replace_all,
    substitute,
    walk,
)
from derive.prover.algebra.ratios import Stuck
from derive.prover.analysis.antiderivatives import WAVES, antiderivative
from derive.prover.analysis.branches import Break, is_smooth, open_range, truth, without_kinks
from derive.prover.analysis.cases import Absent, Case, whole
from derive.prover.analysis.kernels import kernel_integral
from derive.prover.analysis.limits import MINUS_INFINITY, infinite, is_integrable, one_sided
from derive.prover.analysis.substitutions import Change, Cut, changes
from derive.prover.analysis.terms import Algebra, Powers, Terms, tree, without
from derive.prover.derivatives import differentiate

MAX_CHANGES = 4
MAX_DAMPING = 20


@dataclass(frozen=True)
class Piece:
    """An integrand that is defined, and has no kink, all over an open range with `low < high`."""

    body: Expr
    low: Expr
    high: Expr
    algebra: Algebra

    @property
    def ends(self) -> tuple[tuple[Expr, int], ...]:
        return (self.low, 1), (self.high, -1)


def integral(body: Expr, x: Var, low: Expr, high: Expr, case: Case) -> Expr:
    """The value of the integral. The variable is new to the case."""
    direction, parts = _pieces(body, x, low, high, case)
    values, unknown = [], False
    for piece in parts:
        try:
            values.append(_integrate(piece.algebra.expand(piece.body), piece, MAX_CHANGES))
        except Stuck:
            unknown = True
            if _diverges(piece):
                raise Absent from None
    if unknown:
        raise Stuck
    return case.tidy(direction * joined("+", values))


def require_integrable(body: Expr, x: Var, low: Expr, high: Expr, case: Case) -> Expr:
    """Show that the integral exists, or that it does not, without finding it."""
    if not all(map(_converges, _pieces(body, x, low, high, case)[1])):
        raise Absent
    return ZERO


def _converges(piece: Piece) -> bool:
    x, case = piece.algebra.variable, piece.algebra.case
    if not is_smooth(piece.body, x.names, piece.algebra.inside):
        raise Stuck
    return all(is_integrable(piece.body, x, *end, case) for end in piece.ends)


def _pieces(body: Expr, x: Var, low: Expr, high: Expr, case: Case) -> tuple[int, list[Piece]]:
    """The sign of `high - low`, and the range in pieces."""
    low, high = _end(low, case), _end(high, case)
    if infinite(low) or infinite(high):
        direction = 1 if infinite(high) > infinite(low) else -1
        if low == high:
            raise Stuck
    elif not (direction := case.sign(high - low)):
        case.defined(substitute(body, {x.name: low}))
        return 0, []
    start, stop = (low, high)[::direction]
    return direction, _split(body, x, start, stop, case)


def _end(point: Expr, case: Case) -> Expr:
    if direction := infinite(point):
        return INFINITY if direction > 0 else MINUS_INFINITY
    case.require_defined(point)
    return case.tidy(point)


def _on(body: Expr, x: Var, low: Expr, high: Expr, case: Case) -> Piece:
    return Piece(body, low, high, Algebra(case, x, open_range(x, low, high)))


def _split(body: Expr, x: Var, low: Expr, high: Expr, case: Case) -> list[Piece]:
    piece = _on(body, x, low, high, case)
    judge = partial(_throughout, piece)
    try:
        for need in piece.algebra.inside.unmet(body):
            if need.heads & {"forall", "exists"}:
                raise Stuck
            varies = piece.algebra.varies(need)
            if not (truth(need, partial(_without_kinks, piece)) if varies else case.holds(need)):
                raise Absent
        return [Piece(without_kinks(body, x, judge), low, high, piece.algebra)]
    except Break as cut:
        return _split(body, x, low, cut.point, case) + _split(body, x, cut.point, high, case)


def _without_kinks(piece: Piece, relation: App) -> bool:
    judge = partial(_throughout, piece)
    sides = (without_kinks(side, piece.algebra.variable, judge) for side in relation.args)
    return judge(App(relation.head, tuple(sides)))


def _throughout(piece: Piece, relation: App) -> bool:
    """The truth of a relation on the whole range, which is broken where that may change."""
    algebra, case = piece.algebra, piece.algebra.case
    if not algebra.varies(relation):
        return case.holds(relation)
    for answer, statement in ((True, relation), (False, negation(relation))):
        if algebra.inside.shows(statement):
            return answer
    if relation.head not in RELATIONS:
        raise Stuck
    gap = algebra.expand(relation.args[0] - relation.args[1])
    for root in _roots(gap, algebra):
        point = case.defined(root)
        if all(case.holds(side) for side in open_range(point, piece.low, piece.high)):
            raise Break(point)
    if not algebra.varies(plain := tree(gap)):
        return case.holds(app(relation.head, plain, 0))
    raise Stuck


def _roots(terms: Terms, algebra: Algebra) -> Iterator[Expr]:
    """Where a sum may vanish. A root that is missed or wrong costs only the proof."""
    case = algebra.case
    for base, _ in algebra.factored(terms)[0]:
        match algebra.polynomial(base), base:
            case [c, b], _:
                yield -c / b
            case [c, b, a], _ if case.sign(gap := b**2 - 4 * a * c) >= 0:
                yield from ((-b + side * app("sqrt", gap)) / (2 * a) for side in (-1, 1))
            case None, App("log", (inner,)):
                yield from _roots(algebra.expand(inner - 1), algebra)
            case None, App("+") if len(pair := list(algebra.expand(base).items())) == 2:
                ratio, scale = algebra.merge(pair[1], algebra.raised(pair[0], lift(-1)))
                if len(ratio) == 1 and (simpler := _inverted(*ratio[0], -1 / scale, case)):
                    yield from _roots(algebra.expand(simpler), algebra)


def _inverted(base: Expr, power: Expr, value: Expr, case: Case) -> Expr | None:
    """Something simpler that vanishes where `base**power = value`."""
    if head_of(base) == "log" and power == ONE:
        return base.children[0] - app("exp", value)
    if power == ONE and head_of(base) not in {"exp", "+"}:
        return None
    if case.sign(value) <= 0 or case.is_zero(power):
        return None
    if head_of(base) == "exp":
        return base.children[0] - app("log", value) / power
    return base - value ** (1 / power)


def _diverges(piece: Piece) -> bool:
    x, case = piece.algebra.variable, piece.algebra.case
    for end in piece.ends:
        with suppress(Stuck):
            if not is_integrable(piece.body, x, *end, case):
                return True
        with suppress(Stuck):
            if infinite(end[0]) and _oscillates(piece, *end):
                return True
    return False


def _oscillates(piece: Piece, end: Expr, side: int) -> bool:
    """Whether an antiderivative has different limits along the crests and troughs of a wave."""
    algebra, x = piece.algebra, piece.algebra.variable
    if not piece.body.heads & WAVES:
        return False
    found, rest = antiderivative(algebra.expand(piece.body), algebra)
    primitive = tree(found)
    waves = [node for node in walk(primitive) if head_of(node) in WAVES and algebra.varies(node)]
    phases = {wave.children[0] for wave in waves}
    line = algebra.line(*phases) if len(phases) == 1 else None
    if rest or not line or algebra.case.is_zero(line[1]):
        return False

    def along(sin: int, cos: int) -> Expr:
        heights = {wave: lift(sin if head_of(wave) == "sin" else cos) for wave in waves}
        frozen = replace_all(primitive, heights)
        return one_sided(frozen, x, end, side, algebra.case)

    first, *others = limits = [along(0, 1), along(1, 0), along(0, -1)]
    differ = any(map(infinite, limits)) or not all(algebra.case.is_zero(first - o) for o in others)
    return differ and is_smooth(primitive, x.names, algebra.inside)


def _integrate(terms: Terms, piece: Piece, depth: int) -> Expr:
    """The integral of the terms over the piece's range. Any value returned shows convergence."""
    algebra = piece.algebra
    rational = {powers: c for powers, c in terms.items() if _is_rational(powers, algebra)}
    stored, others = _stored({p: c for p, c in terms.items() if p not in rational}, piece)
    others |= rational
    with suppress(Stuck):
        found, rest = antiderivative(others, algebra)
        if rest != others or not others:
            more, rest = _stored(rest, piece)
            return stored + _between_ends(found, piece) + more + _by_changes(rest, piece, depth)
    more, rest = _stored(others, piece)
    return stored + more + _by_changes(rest, piece, depth)


def _is_rational(powers: Powers, algebra: Algebra) -> bool:
    return all(whole(power) is not None and algebra.polynomial(base) for base, power in powers)


def _stored(terms: Terms, piece: Piece) -> tuple[Expr, Terms]:
    """The total of the terms that are stored integrals or finite sums, and the other terms."""
    values, rest = [], {}
    for powers, coefficient in terms.items():
        value = kernel_integral(powers, piece.low, piece.high, piece.algebra)
        if value := value or _of_sum(powers, piece):
            values.append(coefficient * value)
        else:
            rest[powers] = coefficient
    return joined("+", values), rest


def _of_sum(powers: Powers, piece: Piece) -> Expr | None:
    algebra = piece.algebra
    for base, power in powers:
        match base:
            case App("Sum", (body, Var(name), low, high)) if power == ONE:
                if algebra.varies(limits := low + high) or "oo" in limits.heads:
                    raise Stuck
                index = algebra.inside.new_variable(tree({powers: ONE}), piece.low, piece.high)
                inside = algebra.case.binding(index, *index_range(index, low, high))
                each = tree({without(powers, base): ONE}) * substitute(body, {name: index})
                try:
                    value = integral(each, algebra.variable, piece.low, piece.high, inside)
                except Absent:
                    raise Stuck from None
                return app("Sum", value, index, low, high)
    return None


def _between_ends(found: Terms, piece: Piece) -> Expr:
    if not found:
        return ZERO
    primitive, algebra = tree(found), piece.algebra
    x, case = algebra.variable, algebra.case
    start, stop = (one_sided(primitive, x, *end, case) for end in piece.ends)
    if infinite(start) or infinite(stop) or not is_smooth(primitive, x.names, algebra.inside):
        raise Stuck
    case.scope.note("an antiderivative")
    return stop - start


def _by_changes(terms: Terms, piece: Piece, depth: int) -> Expr:
    """Terms take a change together, since they may only converge together."""
    if not terms:
        return ZERO
    algebra = piece.algebra
    u = algebra.inside.new_variable(tree(terms))
    offers = {powers: list(changes(powers, piece.low, piece.high, u, algebra)) for powers in terms}
    hardest = max(terms, key=lambda powers: tree({powers: ONE}).size)
    for change in offers[hardest] if depth else ():
        alike = {powers: terms[powers] for powers in terms if change in offers[powers]}
        for group in [alike] if alike == terms else [alike, terms]:
            with suppress(Stuck):
                parts = _changed(tree(group), piece, change, u)
                values = [_integrate(p.algebra.expand(p.body), p, depth - 1) for p in parts]
                rest = {powers: terms[powers] for powers in terms if powers not in group}
                return joined("+", values) + _by_changes(rest, piece, depth)
    return _by_continuation(terms, piece)


def _by_continuation(terms: Terms, piece: Piece) -> Expr:
    """Stored integrals that diverge one by one, but not together, as in Frullani's integral.

    Damped by a power of x they all converge. The total is analytic in that power, down to 0.
    """
    body, x, case = tree(terms), piece.algebra.variable, piece.algebra.case
    if len(terms) < 2 or piece.low != ZERO or piece.high not in (ONE, INFINITY):
        raise Stuck
    power = piece.algebra.inside.new_variable(body)
    large = case.binding(power, app(">", power, MAX_DAMPING))
    damping = x**power * (1 - x) ** power if piece.high == ONE else x**power
    damped = _on(body * damping, x, piece.low, piece.high, large)
    value, rest = _stored(damped.algebra.expand(damped.body), damped)
    if rest or "Sum" in value.heads or not _converges(replace(piece, body=body)):
        raise Stuck
    case.scope.note("analytic continuation")
    return one_sided(value, power, ZERO, 1, case)


def _changed(body: Expr, piece: Piece, change: Change | Cut, u: Var) -> Iterator[Piece]:
    x, case = piece.algebra.variable, piece.algebra.case
    if isinstance(change, Cut):
        yield _on(body, x, piece.low, change.point, case)
        yield _on(body, x, change.point, piece.high, case)
        return
    low, high = [one_sided(change.new, x, *end, case) for end in piece.ends][:: change.direction]
    stretch = change.direction * differentiate(change.old, u)
    yield _on(substitute(body, {x.name: change.old}) * stretch, u, low, high, case)
