"""Closed forms of sums and products, finite or not. Each index is first made to start at 0."""

from contextlib import suppress
from functools import partial
from itertools import permutations
from math import comb, factorial

from derive.language.domain import index_range
from derive.language.expression import (
    INFINITY,
    ONE,
    ZERO,
    App,
    Expr,
    Num,
    Var,
    app,
    head_of,
    joined,
    lift,
    negation,
    substitute,
    transform,
)
from derive.prover.algebra.ratios import Stuck
from derive.prover.analysis.branches import Break, without_kinks
from derive.prover.analysis.cases import Absent, Case, whole
from derive.prover.analysis.hypergeometric import (
    binomial_sum,
    chu_vandermonde,
    hypergeometric,
    power_series,
)
from derive.prover.analysis.limits import finite_limit, infinite, is_integrable, one_sided
from derive.prover.analysis.rational import partial_fractions, with_irreducible_bases
from derive.prover.analysis.terms import Algebra, Powers, Terms, tree, without


def total(head: str, body: Expr, k: Var, low: Expr, high: Expr, case: Case) -> Expr:
    """The value of a `Sum` or a `Product`. The index is new to the case."""
    for end, outwards in ((low, -1), (high, 1)):
        if infinite(end) != outwards:
            case.require_defined(end)
            if infinite(end) or not case.is_whole(case.tidy(end)):
                raise Stuck

    def over(start: Expr, stop: Expr) -> Expr:
        return total(head, body, k, start, stop, case)

    join = partial(app, "+" if head == "Sum" else "*")
    downwards = substitute(body, {k.name: high - k})
    if infinite(low) and infinite(high):
        return join(over(low, lift(-1)), over(ZERO, high))
    if infinite(low):
        return total(head, downwards, k, ZERO, INFINITY, case)
    if not infinite(high) and not case.holds(app(">=", high, low)):
        return ZERO if head == "Sum" else ONE
    last = INFINITY if infinite(high) else case.tidy(high - low)
    try:
        return _from_zero(head, substitute(body, {k.name: k + low}), k, last, case)
    except Break as cut:
        middle = case.tidy(low + cut.point)
        there = case.defined(substitute(body, {k.name: middle}))
        return join(over(low, middle - 1), there, over(middle + 1, high))


def _from_zero(head: str, body: Expr, k: Var, last: Expr, case: Case) -> Expr:
    if infinite(last):
        return (_series if head == "Sum" else _infinite_product)(body, k, case)
    method = _finite_sum if head == "Sum" else _finite_product
    body, _ = _prepared(body, k, last, case)
    with suppress(Stuck):
        return method(body, k, last, case)
    return method(substitute(body, {k.name: last - k}), k, last, case)


def _prepared(body: Expr, k: Var, last: Expr, case: Case) -> tuple[Expr, Algebra]:
    """The body, shown to be defined at every index, and without kinks."""
    algebra = Algebra(case, k, index_range(k, ZERO, last))
    for need in algebra.inside.unmet(body):
        ends = (substitute(need, {k.name: end}) for end in (ZERO, last) if not infinite(end))
        raise Stuck if all(map(case.holds, ends)) else Absent

    def judge(relation: App) -> bool:
        if not algebra.varies(relation):
            return case.holds(relation)
        if (shown := algebra.inside.shows(relation)) or algebra.inside.shows(negation(relation)):
            return shown
        line = relation.head != "in" and algebra.line(relation.args[0] - relation.args[1])
        root = case.divide(-line[0], line[1]) if line else None
        if root and case.is_whole(root) and all(map(case.holds, index_range(root, ZERO, last))):
            raise Break(root)
        raise Stuck

    return without_kinks(body, k, judge), algebra


def _at(expr: Expr, place: Expr, algebra: Algebra) -> Expr:
    return algebra.case.defined(substitute(expr, {algebra.variable.name: place}))


def _finite_sum(body: Expr, k: Var, last: Expr, case: Case) -> Expr:
    body, algebra = _prepared(body, k, last, case)
    values, rest = [], {}
    for powers, coefficient in partial_fractions(algebra.expand(body), algebra).items():
        if value := _lone_term(powers, last, algebra) or _finite_term(powers, last, algebra):
            values.append(coefficient * value)
        else:
            rest[powers] = coefficient
    return case.defined(joined("+", values) + _telescoped(rest, last, algebra))


def _lone_term(powers: Powers, last: Expr, algebra: Algebra) -> Expr | None:
    """A factor `0**k` leaves only the term at one end."""
    for base, _ in powers:
        match base:
            case App("**", (root, exponent)) if not algebra.varies(root):
                if algebra.case.is_zero(root):
                    slope = algebra.case.sign((algebra.line(exponent) or (ZERO, ZERO))[1])
                    if not slope or (slope < 0 and infinite(last)):
                        raise Stuck
                    return _at(tree({powers: ONE}), ZERO if slope > 0 else last, algebra)
    return None


def _reciprocal(powers: Powers, algebra: Algebra) -> tuple[Expr, int] | None:
    """The a > 0 and m > 0 of `(k + a)**(-m)`."""
    match powers:
        case [(base, power)] if (order := whole(power)) and -20 < order < 0:
            line = algebra.line(base)
            if line and line[1] == ONE and algebra.known_sign(line[0]) > 0:
                return line[0], -order
    return None


def _tail(a: Expr, m: int) -> Expr:
    """The sum of (k + a)**(-m) over all k; for m = 1, up to a constant."""
    return (-1) ** m * app("polygamma", m - 1, a) / factorial(m - 1)


def _finite_term(powers: Powers, last: Expr, algebra: Algebra) -> Expr | None:
    case = algebra.case
    if reciprocal := _reciprocal(powers, algebra):
        a, m = reciprocal
        case.scope.note("the recurrence of the polygamma functions")
        return _tail(a, m) - _tail(a + last + 1, m)
    match powers:
        case [(App("log", (inner,)), Num(1))] if (line := algebra.line(inner)) and line[1] == ONE:
            return app("loggamma", line[0] + last + 1) - app("loggamma", line[0])
    if not (term := hypergeometric(powers, algebra)):
        return None
    first = _at(term.body, ZERO, algebra)
    match term.upper, term.lower:
        case [], []:
            return first * _power_sum(term.degree, term.z, last + 1, case)
        case [a], [b] if case.tidy(a + last) == ZERO and whole(b):
            return binomial_sum(term, last, algebra)
        case [a], [b] if term.z == ONE and not term.degree:
            case.scope.note("telescoping")
            ends = _at(term.body, last, algebra) * (last + a) - first * (b - 1)
            return case.divide(ends, a - b + 1)
    return chu_vandermonde(term, first, last, case)


def _power_sum(degree: int, z: Expr, count: Expr, case: Case) -> Expr:
    """The sum of k**degree * z**k for k below `count`, from the differences of k**m * z**k."""
    case.scope.note("telescoping")
    is_flat = case.is_zero(z - 1)
    sums: list[Expr] = []
    for m in range(is_flat, degree + is_flat + 1):
        lower = joined("+", (comb(m, i) * known for i, known in enumerate(sums)))
        if is_flat:
            sums.append(case.tidy((count**m - lower) / m))
        else:
            sums.append(case.tidy((count**m * z**count - int(m == 0) - z * lower) / (z - 1)))
    return sums[-1]


def _telescoped(terms: Terms, last: Expr, algebra: Algebra) -> Expr:
    """The sum of terms that pair off as f(k) - f(k + 1)."""
    k, values = algebra.variable, []
    waiting = [tree(dict([term])) for term in terms.items()]
    for one, other in permutations(waiting, 2) if len(waiting) <= 6 else ():
        following = substitute(one, {k.name: k + 1})
        if {one, other} <= set(waiting) and algebra.inside.shows(app("=", following, -other)):
            values.append(_at(one, ZERO, algebra) + _at(other, last, algebra))
            waiting = [term for term in waiting if term not in (one, other)]
            algebra.case.scope.note("telescoping")
    if waiting:
        raise Stuck
    return joined("+", values)


def _series(body: Expr, k: Var, case: Case) -> Expr:
    body, algebra = _prepared(body, k, INFINITY, case)
    try:
        values, rest = [], {}
        for powers, coefficient in partial_fractions(algebra.expand(body), algebra).items():
            if value := _lone_term(powers, INFINITY, algebra) or _series_term(powers, algebra):
                values.append(coefficient * value)
            else:
                rest[powers] = coefficient
        if rest:
            values.append(_limit_of_partial(partial(_finite_sum, tree(rest), k), algebra, body))
        return case.tidy(joined("+", values))
    except Stuck:
        if _diverges(body, algebra):
            raise Absent from None
        raise


def _limit_of_partial(finite: "partial[Expr]", algebra: Algebra, body: Expr) -> Expr:
    last = algebra.inside.new_variable(body)
    closed = finite(last, algebra.case.binding(last, *index_range(last, ONE, INFINITY)))
    return finite_limit(closed, last, INFINITY, algebra.case)


def _series_term(powers: Powers, algebra: Algebra) -> Expr | None:
    if not (term := hypergeometric(powers, algebra)):
        return None
    first = _at(term.body, ZERO, algebra)
    if value := power_series(term, first, algebra.case):
        return value
    signs = [base for base, _ in powers if head_of(base) in {"**", "exp"}]
    reciprocal = _reciprocal(without(powers, *signs), algebra)
    if reciprocal and algebra.case.is_zero(term.z + 1):
        a, m = reciprocal
        algebra.case.scope.note("the series of the polygamma functions")
        return first * (a / 2) ** m * (_tail(a / 2, m) - _tail((a + 1) / 2, m))
    return None


def _diverges(body: Expr, algebra: Algebra) -> bool:
    """By the integral test; signs that alternate are first taken in pairs."""
    k, case = algebra.variable, algebra.case

    def unsigned(parity: int, node: Expr) -> Expr:
        match node:
            case App("**", (root, exponent)) if algebra.varies(exponent):
                if not algebra.varies(root) and case.sign(root) < 0:
                    line = algebra.line(exponent)
                    if not line or whole(line[1]) is None:
                        raise Stuck
                    return (-root) ** exponent * lift(-1) ** (line[0] + line[1] * parity)
        return node

    even, odd = (transform(body, partial(unsigned, parity)) for parity in (0, 1))
    if even == odd:
        return not is_integrable(even, k, INFINITY, -1, case)
    size = one_sided(even, k, INFINITY, -1, case)
    if infinite(size) or not case.is_zero(size):
        return True
    pair = substitute(even, {k.name: 2 * k}) + substitute(odd, {k.name: 2 * k + 1})
    return not is_integrable(pair, k, INFINITY, -1, case)


def _finite_product(body: Expr, k: Var, last: Expr, case: Case) -> Expr:
    body, algebra = _prepared(body, k, last, case)
    powers, coefficient = with_irreducible_bases(algebra.as_one_term(body), algebra)
    factors = [coefficient ** (last + 1)]
    for base, power in powers:
        if head_of(base) == "exp":
            factors.append(app("exp", power * _finite_sum(base.children[0], k, last, case)))
        elif (line := algebra.line(base)) and line[1] == ONE and algebra.known_sign(line[0]) > 0:
            factors.append((app("gamma", line[0] + last + 1) / app("gamma", line[0])) ** power)
        else:
            raise Stuck
    return case.defined(joined("*", factors))


def _infinite_product(body: Expr, k: Var, case: Case) -> Expr:
    """A product whose partial products tend to zero is left alone: conventions differ on it."""
    body, algebra = _prepared(body, k, INFINITY, case)
    if case.is_zero(value := _limit_of_partial(partial(_finite_product, body, k), algebra, body)):
        raise Stuck
    return value
