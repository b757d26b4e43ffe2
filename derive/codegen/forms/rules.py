"""Identities that split a function into a leading part and a small rest that is computed well."""

from dataclasses import dataclass
from functools import cache

from derive.codegen.forms.series import NAMES, SLOPES
from derive.language.expression import Expr
from derive.language.parser import parse_expression


@dataclass(frozen=True)
class Rule:
    """`left = right` wherever `valid`. It is used where `useful` as well.

    In a rule for `f(x + h)`, `h` stands for the smallest terms of the argument.
    """

    left: str
    right: str
    useful: str = "True"
    valid: str = "True"
    always: bool = False  # not only to undo a cancellation or an overflow

    @property
    def splits(self) -> bool:
        return "h" in tree(self.left).names


def _by_slope(name: str, useful: str) -> Rule:
    function, reach = SLOPES[f"{name}_slope"]
    right = f"{function} + h*{name}_slope(x, h)"
    return Rule(function.replace("x)", "x + h)"), right, f"({useful}) and {reach}", "True")


_SMALL_STEP = "Abs(h) < Abs(x)/4"
_WHOLE_STEP = "x > 1/2 and h in {1, 2, 3, 4, 5, 6, 7, 8}"
_ERF_STEP = SLOPES["erf_slope"][1]
_BEFORE_STIRLING = "x > 1/2 and (x < 6 or Abs(h*x) < 1/4)"

# The first rule that applies is used.
# fmt: off
RULES = (
    Rule("expm1(x + h)", "expm1(x) + exp(x)*expm1(h)", _SMALL_STEP),
    Rule("expm1(x)", "x*exp_tail(1, x)", "Abs(x) < 3"),
    Rule("expm1(x)", "exp(x) - 1"),

    Rule("log(x + h)", "log(x) + log1p(h/x)", "h/x > -3/4", "x > 0"),
    Rule("log1p(x + h)", "log1p(x) + log1p(h/(1 + x))", _SMALL_STEP, "x > -1"),
    Rule("log1p(x)", "x*log_tail(0, x)", "Abs(x) < 1/1000"),
    Rule("log1p(x)", "2*x/(2 + x)*atanh_tail(0, x/(2 + x))", "-3/4 < x < 3"),
    Rule("log1p(x)", "log(x) + log1p(1/x)", "x > 1", "x > 0"),

    Rule("sin(x + h)", "sin(x)*cos(h) + cos(x)*sin(h)", f"{_SMALL_STEP} or Abs(x) > 1"),
    Rule("cos(x + h)", "cos(x)*cos(h) - sin(x)*sin(h)", f"{_SMALL_STEP} or Abs(x) > 1"),
    Rule("sin(x)", "x*sin_tail(0, x)", "Abs(x) < 2"),
    Rule("cos(x)", "1 + x**2*cos_tail(1, x)", "Abs(x) < 3/2"),
    Rule("cos(x)", "1 - sin(x)**2/(1 + cos(x))", "cos(x) > 0.9"),
    Rule("cos(x)", "sin(x)**2/(1 - cos(x)) - 1", "cos(x) < -0.9"),
    Rule("sin(x)", "1 - cos(x)**2/(1 + sin(x))", "sin(x) > 0.9"),
    Rule("sin(x)", "cos(x)**2/(1 - sin(x)) - 1", "sin(x) < -0.9"),

    _by_slope("atan", f"{_SMALL_STEP} and Abs(x) < 10**100"),
    Rule("atan(x)", "x*atan_tail(0, x)", "Abs(x) < 0.7"),
    Rule("atan(x)", "pi/2 - atan(1/x)", "x > 1", "x > 0"),
    Rule("atan(x)", "-pi/2 - atan(1/x)", "x < -1", "x < 0"),
    _by_slope("asin", _SMALL_STEP),
    Rule("asin(x)", "x*asin_tail(0, x)", "Abs(x) < 0.7"),
    Rule("asin(x)", "pi/2 - acos(x)", "x > 0"),
    Rule("asin(x)", "acos(-x) - pi/2"),
    Rule("acos(x)", "2*asin(sqrt((1 - x)/2))", "x > 0.7", always=True),
    Rule("acos(x)", "pi/2 - asin(x)"),

    _by_slope("erf", _SMALL_STEP),
    Rule("erf(x)", "2*x*erf_tail(0, x)/sqrt(pi)", "Abs(x) < 1/2"),
    Rule("erf(x)", "1 - erfc(x)", "x > 0"),
    Rule("erf(x)", "erfc(-x) - 1"),
    Rule("erfc(x + h)", "erfc(x) - h*erf_slope(x, h)", f"{_SMALL_STEP} and {_ERF_STEP}"),
    Rule("erfc(x)", "exp(-x**2)*erfcx(x)", "x > 1/2", always=True),
    Rule("erfc(x)", "2 - erfc(-x)", "x < -1/2"),
    Rule("erfc(x)", "1 - erf(x)"),
    Rule("erfcx(x)", "1/(sqrt(pi)*x*erfc_tail(0, x))", "x > 1"),

    Rule("gamma(x)", "gamma(x + 1)/x", "-1 < x < 1/4", always=True),
    Rule("gamma(x)", "exp(loggamma(x))", valid="x > 0", always=True),
    Rule("loggamma(x + h)", "loggamma(x + h - 1) + log(x + h - 1)", _WHOLE_STEP, "x + h > 1"),
    _by_slope("loggamma", _BEFORE_STIRLING),
    Rule("loggamma(x)", "loggamma(x + 1) - log(x)", "x < 1/2"),
    Rule("loggamma(x)",
         "(x - 1/2)*log(x) - x + log(2*pi)/2 + 1/(12*x*loggamma_tail(0, x))", "x > 3.5"),
    Rule("polygamma(0, x + h)", "polygamma(0, x + h - 1) + 1/(x + h - 1)", _WHOLE_STEP),
    _by_slope("digamma", _BEFORE_STIRLING),
    Rule("polygamma(0, x)", "polygamma(0, x + 1) - 1/x", "Abs(x) < 1/2"),
    Rule("polygamma(0, x)",
         "log(x) - 1/(2*x) - 1/(12*x**2*digamma_tail(0, x))", "x > 3.5", "x > 0"),
    Rule("polygamma(1, x + h)", "polygamma(1, x + h - 1) - 1/(x + h - 1)**2", _WHOLE_STEP),
    _by_slope("trigamma", _BEFORE_STIRLING),
    Rule("polygamma(1, x)", "polygamma(1, x + 1) + 1/x**2", "Abs(x) < 1/2"),
    Rule("polygamma(1, x)", "1/x + 1/(2*x**2) + 1/(6*x**3*trigamma_tail(0, x))", "x > 3.5"),
    _by_slope("tetragamma", _BEFORE_STIRLING),
    Rule("polygamma(2, x)", "polygamma(2, x + 1) - 2/x**3", "Abs(x) < 1/2"),
    Rule("polygamma(2, x)", "-1/x**2 - 1/x**3 - 1/(2*x**4*tetragamma_tail(0, x))", "x > 3.5"),
)
# fmt: on


@cache
def tree(text: str) -> Expr:
    """One side of a rule."""
    return parse_expression(text, NAMES)
