import pytest

from derive import numeric
from derive.language.claim import Claim, read_domain
from derive.language.expression import Var, app
from derive.language.functions import FUNCTIONS
from derive.language.latex import read_latex_claim
from derive.language.latex.printer import to_latex
from derive.language.parser import parse_expression

WHERE = ["u, v in R^d", "A, B in R^(d,d)", "q: R -> R", "X, Y random"]
DOMAIN = read_domain(WHERE)
VALUES = [
    "a - (b - c) + -x",
    "-(a + b)*c*-x",
    "a*2*3/4*(1/2)",
    "a/(b/c)*x",
    "(-a)**2 - a**2 + (a/b)**2 + (a**2)**3 + 2**-x",
    "exp(x)**2*exp(-x/2)",
    "log(a)*b + log(a*b) + log(a)**2 + sin(a)*sin(b)/2",
    "log(a)*(b + 1)",
    "factorial(a + 1)*gamma(a)**2",
    "Abs(a - Abs(b))*sqrt(c)*x",
    "1.5e-3*x + x**1e2",
    "y_hat + mu_1*x_bar",
    "Sum(p[i] + 1, (i, 1, n))*a + Sum(p[i], (i, 1, n))**2",
    "a*Sum(p[i], (i, 1, n))*Product(p[i], (i, 1, n))*b",
    "(a*Sum(p[i], (i, 1, n)))*(-Sum(p[i], (i, 1, n)))*p[1]",
    "Integral(x + a, (x, 0, 1))*b",
    "diff(x**2*a, x)*x + diff(q(x), x, 2) + q'(x)**2",
    "Piecewise((x, 0 < x <= 1), (a, x > 2 or a = 1), (0, True))*b",
    "u @ A @ v + (A @ u) @ (B @ v) + (u @ v)**2",
    "trace(inv(A).T @ (A + B))*det(A @ B)*norm(u)",
    "(u @ A) @ u*a",
    "A[1, 1]*u[1]",
    "E[X*Y]**2 - Var[X]*Cov[X, Y]",
]
BEYOND_THE_READER = [
    "Limit(sin(x)/x, x, 0) + Subs(x**2, x, 1)",
    "argmin(norm(u), u)",
    "grad(total(u*v), u) + hessian(logsumexp(u), u) @ softmax(A[1]) + diag(u) @ eye(d) @ v",
    "Alpha + omicron + x_ + _ + a_b_c**2 + x'**2 + w_star**2 + long_name_1",
]


def typeset(text):
    return to_latex(parse_expression(text, {"q"}), domain=DOMAIN)


@pytest.mark.parametrize("text", VALUES)
def test_what_is_printed_reads_back_with_the_same_value(text):
    written = parse_expression(text, {"q"})
    read = read_latex_claim(f"{typeset(text)} = 0", WHERE).left
    assert numeric.screen(Claim(written, "=", read, DOMAIN)), read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 - x + b*a", "1 - x + b a"),
        ("x/x + 1/exp(-x)", r"\frac{x}{x} + \frac{1}{e^{-x}}"),
        ("e*exp(x) + E", r"e \exp(x) + \exp(1)"),
        ("q(y=1 | x; beta)", r"q(y = 1 \mid x; \beta)"),
        ("u @ A @ v", r"\mathbf{u}^{\top} \mathbf{A} \mathbf{v}"),
        ("2*A.T @ v", r"2 \mathbf{A}^{\top} \mathbf{v}"),
        ("2*u*v", r"2 \mathbf{u} \odot \mathbf{v}"),
    ],
)
def test_the_authors_form_is_kept(text, expected):
    assert typeset(text) == expected


def test_the_whole_grammar_compiles(pdflatex):
    calls = [app(f.name, *[Var("x"), Var("y")][: f.arity or 2]) ** 2 for f in FUNCTIONS.values()]
    conditions = read_domain([*WHERE, "S in SPD(d)", "X independent of Y", "not (x in Z)"])
    formulas = [*map(typeset, VALUES + BEYOND_THE_READER), *map(to_latex, calls)]
    formulas += map(to_latex, conditions.conditions)
    body = "\n".join(rf"\[ {formula} \]" for formula in formulas)
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}"
    assert "Output written" in pdflatex(rf"{preamble}\begin{{document}}{body}\end{{document}}")
