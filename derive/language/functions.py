"""The table of functions: adding a function is one entry here.

Formulas are claim text in the arguments `x` and `y`. The numerical check reads only `ball`, which
encloses the value with the functions of `m`, the module `derive.balls.primitives`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Function:
    """A scalar function, which acts elementwise on arrays.

    It has a `definition` in terms of other entries or, if it is primitive, a `derivative`.
    """

    name: str
    latex: str  # a command that precedes the arguments, or a pattern in #1 and #2
    definition: str | None = None
    derivative: str | None = None
    domain: str = "True"
    smooth: str | None = None  # where it has derivatives of every order, if not the whole domain
    ball: Callable[..., Any] = field(kw_only=True)
    spellings: tuple[str, ...] = ()
    arity: int | None = 1  # None: two or more arguments


def _off_poles(argument: str) -> str:
    return f"({argument} > 0 or {argument} not in Z)"


_F = Function
# fmt: off
FUNCTIONS = {function.name: function for function in (
    _F("exp", r"\exp", derivative="exp(x)", ball=lambda m, x: m.exp(x)),
    _F("log", r"\log", derivative="1/x", domain="x > 0", spellings=("ln",),
       ball=lambda m, x: m.log(x)),
    _F("sqrt", r"\sqrt{#1}", "x**(1/2)", "1/(2*sqrt(x))", domain="x >= 0", smooth="x > 0",
       ball=lambda m, x: m.sqrt(x)),
    _F("expm1", r"\operatorname{expm1}", "exp(x) - 1", ball=lambda m, x: m.exp(x) - 1),
    _F("log1p", r"\operatorname{log1p}", "log(1 + x)", domain="x > -1",
       ball=lambda m, x: m.log(1 + x)),
    _F("log2", r"\log_{2}", "log(x)/log(2)", domain="x > 0",
       ball=lambda m, x: m.divide(m.log(x), m.log(2))),
    _F("log10", r"\log_{10}", "log(x)/log(10)", domain="x > 0",
       ball=lambda m, x: m.divide(m.log(x), m.log(10))),
    _F("sigmoid", r"\operatorname{sigmoid}", "1/(1 + exp(-x))", "sigmoid(x)*sigmoid(-x)",
       spellings=("expit", "logistic"), ball=lambda m, x: m.reciprocal(1 + m.exp(-x))),
    _F("logit", r"\operatorname{logit}", "log(x/(1 - x))", "1/(x*(1 - x))", domain="0 < x < 1",
       ball=lambda m, x: m.log(x) - m.log(1 - x)),
    _F("softplus", r"\operatorname{softplus}", "log(1 + exp(x))", "sigmoid(x)",
       ball=lambda m, x: m.log(1 + m.exp(x))),
    _F("xlogy", r"\operatorname{xlogy}", "Piecewise((x*log(y), y > 0), (0, True))", arity=2,
       domain="y > 0 or x = 0 and y = 0", smooth="y > 0", ball=lambda m, x, y: m.xlogy(x, y)),

    _F("Abs", r"\left|#1\right|", "Piecewise((x, x >= 0), (-x, True))", "sign(x)",
       smooth="x != 0", spellings=("abs", "fabs"), ball=lambda m, x: m.absolute(x)),
    _F("Max", r"\max", "Piecewise((x, x >= y), (y, True))", smooth="x != y", arity=None,
       spellings=("max", "maximum"), ball=lambda m, *xs: m.maximum(*xs)),
    _F("Min", r"\min", "Piecewise((x, x <= y), (y, True))", smooth="x != y", arity=None,
       spellings=("min", "minimum"), ball=lambda m, *xs: -m.maximum(*(-x for x in xs))),
    _F("sign", r"\operatorname{sign}", "Piecewise((1, x > 0), (-1, x < 0), (0, True))", "0",
       smooth="x != 0", spellings=("sgn",), ball=lambda m, x: m.signum(x)),
    _F("floor", r"\left\lfloor #1\right\rfloor", derivative="0", smooth="x not in Z",
       ball=lambda m, x: m.floor(x)),
    _F("ceiling", r"\left\lceil #1\right\rceil", "-floor(-x)", smooth="x not in Z",
       spellings=("ceil",), ball=lambda m, x: -m.floor(-x)),
    _F("KroneckerDelta", r"\delta_{#1,#2}", "Piecewise((1, x = y), (0, True))", smooth="x != y",
       arity=2, ball=lambda m, x, y: 1 - m.absolute(m.signum(x - y))),

    _F("sin", r"\sin", derivative="cos(x)", ball=lambda m, x: m.analytic("sin", x)),
    _F("cos", r"\cos", derivative="-sin(x)", ball=lambda m, x: m.analytic("cos", x)),
    _F("tan", r"\tan", "sin(x)/cos(x)", "1 + tan(x)**2", domain="cos(x) != 0",
       ball=lambda m, x: m.divide(m.analytic("sin", x), m.analytic("cos", x))),
    _F("cot", r"\cot", "cos(x)/sin(x)", domain="sin(x) != 0",
       ball=lambda m, x: m.divide(m.analytic("cos", x), m.analytic("sin", x))),
    _F("sec", r"\sec", "1/cos(x)", domain="cos(x) != 0",
       ball=lambda m, x: m.reciprocal(m.analytic("cos", x))),
    _F("csc", r"\csc", "1/sin(x)", domain="sin(x) != 0",
       ball=lambda m, x: m.reciprocal(m.analytic("sin", x))),
    _F("asin", r"\arcsin", derivative="1/sqrt(1 - x**2)", domain="-1 <= x <= 1",
       smooth="-1 < x < 1", spellings=("arcsin",), ball=lambda m, x: m.asin(x)),
    _F("acos", r"\arccos", "pi/2 - asin(x)", domain="-1 <= x <= 1", smooth="-1 < x < 1",
       spellings=("arccos",), ball=lambda m, x: m.acos(x)),
    _F("atan", r"\arctan", derivative="1/(1 + x**2)", spellings=("arctan",),
       ball=lambda m, x: m.analytic("atan", x)),

    _F("sinh", r"\sinh", "(exp(x) - exp(-x))/2", "cosh(x)",
       ball=lambda m, x: (m.exp(x) - m.exp(-x)) * m.HALF),
    _F("cosh", r"\cosh", "(exp(x) + exp(-x))/2", "sinh(x)",
       ball=lambda m, x: (m.exp(x) + m.exp(-x)) * m.HALF),
    _F("tanh", r"\tanh", "(exp(2*x) - 1)/(exp(2*x) + 1)", "1 - tanh(x)**2",
       ball=lambda m, x: 1 - m.divide(2, m.exp(2 * x) + 1)),
    _F("coth", r"\coth", "1/tanh(x)", domain="x != 0",
       ball=lambda m, x: 1 + m.divide(2, m.exp(2 * x) - 1)),
    _F("sech", r"\operatorname{sech}", "1/cosh(x)",
       ball=lambda m, x: m.divide(2, m.exp(x) + m.exp(-x))),
    _F("asinh", r"\operatorname{arsinh}", "log(x + sqrt(x**2 + 1))", "1/sqrt(x**2 + 1)",
       spellings=("arcsinh", "arsinh"), ball=lambda m, x: m.log(x + m.sqrt(x * x + 1))),
    _F("acosh", r"\operatorname{arcosh}", "log(x + sqrt(x**2 - 1))", "1/sqrt(x**2 - 1)",
       domain="x >= 1", smooth="x > 1", spellings=("arccosh", "arcosh"),
       ball=lambda m, x: m.log(x + m.sqrt(x - 1) * m.sqrt(x + 1))),
    _F("atanh", r"\operatorname{artanh}", "log((1 + x)/(1 - x))/2", "1/(1 - x**2)",
       domain="-1 < x < 1", spellings=("arctanh", "artanh"),
       ball=lambda m, x: (m.log(1 + x) - m.log(1 - x)) * m.HALF),

    _F("erf", r"\operatorname{erf}", derivative="2*exp(-x**2)/sqrt(pi)",
       ball=lambda m, x: m.analytic("erf", x)),
    _F("erfc", r"\operatorname{erfc}", "1 - erf(x)", "-2*exp(-x**2)/sqrt(pi)",
       ball=lambda m, x: m.analytic("erfc", x)),
    _F("gamma", r"\Gamma", derivative="gamma(x)*digamma(x)", domain=_off_poles("x"),
       spellings=("Gamma",), ball=lambda m, x: m.gamma(x)),
    _F("loggamma", r"\log\Gamma", "log(gamma(x))", "digamma(x)", domain="x > 0",
       spellings=("lgamma", "gammaln"), ball=lambda m, x: m.loggamma(x)),
    _F("digamma", r"\psi", "polygamma(0, x)", "trigamma(x)", domain=_off_poles("x"),
       ball=lambda m, x: m.polygamma(m.ZERO, x)),
    _F("trigamma", r"\psi'", "polygamma(1, x)", domain=_off_poles("x"),
       ball=lambda m, x: m.polygamma(m.ONE, x)),
    # The derivative is by the last argument; the order is a fixed whole number.
    _F("polygamma", r"\psi^{(#1)}\left(#2\right)", derivative="polygamma(x + 1, y)", arity=2,
       domain=f"x in Z and x >= 0 and {_off_poles('y')}", ball=lambda m, x, y: m.polygamma(x, y)),
    _F("beta", r"\mathrm{B}", "gamma(x)*gamma(y)/gamma(x + y)", arity=2,
       domain=" and ".join(map(_off_poles, ("x", "y", "x + y"))),
       ball=lambda m, x, y: m.divide(m.gamma(x) * m.gamma(y), m.gamma(x + y))),
    _F("factorial", "#1!", "gamma(x + 1)", domain=_off_poles("x + 1"),
       ball=lambda m, x: m.gamma(x + 1)),
    _F("binomial", r"\binom{#1}{#2}", arity=2, domain=_off_poles("x + 1"),
       smooth=" and ".join(map(_off_poles, ("x + 1", "y + 1", "x - y + 1"))),
       definition="Piecewise((0, y < 0 and y in Z or x < y and x - y in Z),"
                  " (gamma(x + 1)/(gamma(y + 1)*gamma(x - y + 1)), True))",
       ball=lambda m, x, y: m.binomial(x, y)),
)}
# fmt: on

# Functions of a whole array; `shapes` has their signatures.
ARRAY_FUNCTIONS = frozenset(
    {"inv", "det", "trace", "diag", "eye", "norm", "total", "softmax", "logsumexp"}
)

SPELLINGS = {
    spelling: function.name
    for function in FUNCTIONS.values()
    for spelling in (function.name, *function.spellings)
} | {name: name for name in ARRAY_FUNCTIONS}
