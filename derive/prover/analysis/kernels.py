"""The stored definite integrals, and their use on a term.

Each holds under its conditions, and may be differentiated by a parameter in an exponent. That
brings in a power of the logarithm of the base: moments and entropies need no entries of their own.
"""

from dataclasses import dataclass
from functools import cache

from derive.language.domain import Domain
from derive.language.expression import (
    ONE,
    ZERO,
    App,
    Expr,
    Var,
    app,
    head_of,
    lift,
    operands,
    substitute,
)
from derive.language.meaning import condition, constant, formula
from derive.prover.analysis.cases import whole
from derive.prover.analysis.terms import Algebra, Powers
from derive.prover.derivatives import differentiate
from derive.prover.scope import Scope

MAX_ORDER = 12


@dataclass(frozen=True)
class Kernel:
    """`integrand` is a product of powers. In a base, c is any constant, and w or v any slope."""

    name: str
    low: str
    high: str
    integrand: str
    conditions: str
    value: str


_BELL, _MASS = "exp(x)**b*exp(x**2)**(-a)", "sqrt(pi/a)*exp(b**2/(4*a))"
_GAUSSIAN = "the Gaussian integral"
_DIGAMMA = "the integrals of the polygamma functions"
# fmt: off
KERNELS = (
    Kernel(_GAUSSIAN, "-oo", "oo", _BELL, "a > 0", _MASS),
    Kernel(_GAUSSIAN, "-oo", "oo", f"{_BELL}*cos(c + w*x)", "a > 0",
           f"{_MASS}*exp(-w**2/(4*a))*cos(c + w*b/(2*a))"),
    Kernel(_GAUSSIAN, "-oo", "oo", f"{_BELL}*sin(c + w*x)", "a > 0",
           f"{_MASS}*exp(-w**2/(4*a))*sin(c + w*b/(2*a))"),
    Kernel("the Gaussian mean of erf", "-oo", "oo", f"{_BELL}*erf(c + w*x)", "a > 0",
           f"{_MASS}*erf((c + w*b/(2*a))/sqrt(1 + w**2/a))"),
    Kernel("the arcsine kernel", "-oo", "oo", "exp(x**2)**(-a)*erf(w*x)*erf(v*x)", "a > 0",
           "2*asin(w*v/sqrt((a + w**2)*(a + v**2)))/sqrt(pi*a)"),
    Kernel("the arcsine kernel", "-oo", "oo", "exp(x**2)**(-a)*erf(w*x)**2", "a > 0",
           "2*asin(w**2/(a + w**2))/sqrt(pi*a)"),
    Kernel("the Gamma integral", "0", "oo", "x**(a - 1)*exp(x)**(-b)", "b > 0, a > 0",
           "gamma(a)/b**a"),
    Kernel("the Beta integral", "0", "1", "x**(a - 1)*(1 - x)**(b - 1)", "a > 0, b > 0",
           "gamma(a)*gamma(b)/gamma(a + b)"),
    Kernel("the Beta integral", "0", "oo", "x**(a - 1)*(c + x)**(-b)", "c > 0, a > 0, b > a",
           "c**(a - b)*gamma(a)*gamma(b - a)/gamma(b)"),
    Kernel("Wallis's integral", "0", "pi/2", "sin(x)**(a - 1)*cos(x)**(b - 1)", "a > 0, b > 0",
           "gamma(a/2)*gamma(b/2)/(2*gamma((a + b)/2))"),
    Kernel("Wallis's integral", "0", "pi", "sin(x)**(a - 1)", "a > 0",
           "sqrt(pi)*gamma(a/2)/gamma((a + 1)/2)"),
    Kernel("the inverse Gaussian integral", "0", "oo", "x**(-1/2)*exp(x)**(-a)*exp(1/x)**(-b)",
           "a > 0, b > 0", "sqrt(pi/a)*exp(-2*sqrt(a)*sqrt(b))"),
    Kernel(_DIGAMMA, "0", "1", "x**(a - 1)*(1 - x)**(-1)*log(x)", "a > 0", "-trigamma(a)"),
    Kernel(_DIGAMMA, "0", "1", "x**(a - 1)*(1 + x)**(-1)", "a > 0",
           "(digamma((a + 1)/2) - digamma(a/2))/2"),
    Kernel("the dilogarithm at -1", "0", "1", "x**(-1)*log(1 + x)", "True", "pi**2/12"),
    Kernel("Dirichlet's integral", "0", "oo", "x**(-1)*sin(w*x)", "True", "sign(w)*pi/2"),
    Kernel("Dirichlet's integral", "0", "oo", "x**(-1)*sin(w*x)*exp(x)**(-b)", "b > 0",
           "atan(w/b)"),
    Kernel("Laplace's integral", "0", "oo", "cos(w*x)*(c + x**2)**(-1)", "c > 0",
           "pi*exp(-Abs(w)*sqrt(c))/(2*sqrt(c))"),
)
# fmt: on


def kernel_integral(powers: Powers, low: Expr, high: Expr, algebra: Algebra) -> Expr | None:
    case = algebra.case
    for kernel in KERNELS:
        if (low, high) != (formula(kernel.low), formula(kernel.high)):
            continue
        if (matched := _match(kernel, powers, algebra)) is None:
            continue
        values, orders = matched
        needs = [
            App(head_of(need), tuple(map(case.tidy, need.children)))
            for need in operands("and", condition(kernel.conditions, **values))
            if need.children
        ]
        # What is settled outright comes first, to spare a split into cases.
        needs.sort(key=lambda need: bool(need.names))
        if all(case.sign(need.args[0] - need.args[1]) > 0 for need in needs):
            case.scope.note(kernel.name)
            return case.tidy(substitute(_derivative(kernel, orders), values))
    return None


Orders = tuple[tuple[Expr, int], ...]  # exponents to differentiate by, and how often


def _match(
    kernel: Kernel, powers: Powers, algebra: Algebra
) -> tuple[dict[str, Expr], Orders] | None:
    case, left = algebra.case, dict(powers)
    values: dict[str, Expr] = {}
    candidates = [*left, *(base.children[0] for base in left if head_of(base) == "log")]
    logarithms: list[tuple[Expr, Expr, int]] = []
    for factor in operands("*", formula(kernel.integrand)):
        pattern, exponent = factor.children if head_of(factor) == "**" else (factor, ONE)
        base = next((b for b in candidates if _same_base(pattern, b, values, algebra)), None)
        if base is None and pattern.names != {"x"}:
            return None
        candidates = [other for other in candidates if other != base]
        base = base or substitute(pattern, {"x": algebra.variable})
        actual = left.pop(base, ZERO)
        if not exponent.names:
            left[base] = case.tidy(actual - exponent)
            continue
        (name,) = exponent.names
        offset = substitute(exponent, {name: ZERO})
        values[name] = case.tidy((actual - offset) / differentiate(exponent, Var(name)))
        if head_of(base) == "exp":
            ((((root, degree),), _),) = algebra.expand(base.children[0]).items()
            logarithms.append((exponent, root, whole(degree) or 1))
        else:
            logarithms.append((exponent, app("log", base), 1))
    orders = []
    for exponent, root, unit in logarithms:
        count = constant(left.get(root, ZERO) / unit)
        if count and count.denominator == 1 and 0 < count <= MAX_ORDER:
            orders.append((exponent, int(count)))
            del left[root]
    return (values, tuple(orders)) if all(power == ZERO for power in left.values()) else None


def _same_base(pattern: Expr, base: Expr, values: dict[str, Expr], algebra: Algebra) -> bool:
    if head_of(pattern) != head_of(base):
        return False
    found: dict[str, Expr] = {}
    if pattern.names != {"x"}:
        polynomial = algebra.polynomial(base if head_of(base) == "+" else base.children[0])
        if not polynomial or len(polynomial) < 2:
            return False
        found = {name: polynomial[name != "c"] for name in pattern.names - {"x"}}
    written = substitute(pattern, {"x": algebra.variable, **found})
    if same := algebra.expand(written) == algebra.expand(base):
        values |= found
    return same


@cache
def _derivative(kernel: Kernel, orders: Orders) -> Expr:
    value = formula(kernel.value)
    for exponent, count in orders:
        (name,) = exponent.names
        slope = lift(constant(differentiate(exponent, Var(name))) or 0)
        for _ in range(count):
            scope = Scope(Domain().also(condition(kernel.conditions)))
            value = scope.simplify(differentiate(value, Var(name)) / slope)
    return value
