"""The reader gives the tree that the claim language gives for the same mathematics, or declines."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.errors import InputError
from derive.language.claim import Claim, read_claim
from derive.language.expression import App, Num, Var, lift, places
from derive.language.latex import read_latex_claim
from derive.language.latex.printer import to_latex
from derive.language.latex.respelling import respell
from derive.numeric import screen

READINGS = [
    (r"2xy", "2*x*y"),
    (r"p(1-p)", "p*(1 - p)"),
    (r"a(b)^2", "a*b**2"),
    (r"x^23", "x**2*3"),
    (r"\frac12 + \dfrac{a}{b} + {a \over b}", "1/2 + a/b + a/b"),
    (r"e^{-x} \mathrm{e}^x", "exp(-x)*exp(x)"),
    (r"\log x + \ln 2\pi", "log(x) + log(2*pi)"),
    (r"\sin x \cos x", "sin(x)*cos(x)"),
    (r"\log x \cdot y", "log(x)*y"),
    (r"\log n!", "log(factorial(n))"),
    (r"\ln(t)^2 + \sin^2 t", "log(t)**2 + sin(t)**2"),
    (r"\log_2 x", "log(x)/log(2)"),
    (r"\tan^{-1} x", "atan(x)"),
    (r"exp(x) + ylog(x)", "exp(x) + y*log(x)"),
    (r"\sqrt[3]{x} + \sqrt2", "x**(1/3) + sqrt(2)"),
    (r"\hat\beta_0 + \bar{x} + \sigma^2_{1} + w^*", "beta_hat_0 + x_bar + sigma_1**2 + w_star"),
    (r"x_{\text{old}} + \mathrm{RSS} + x'", "x_old + RSS + x'"),
    (r"\binom{n}{k} + {n \choose 2}", "binomial(n, k) + binomial(n, 2)"),
    (r"|a| |b| + \left|a - |b|\right|", "Abs(a)*Abs(b) + Abs(a - Abs(b))"),
    (r"\lfloor x \rfloor + \max\{a, b\}", "floor(x) + Max(a, b)"),
    (r"\Gamma(a) \operatorname{erf}\Bigl(x\Bigr)", "gamma(a)*erf(x)"),
    (r"\sum_{i=1}^n x_i + c", "Sum(x[i], (i, 1, n)) + c"),
    (r"\sum_{i=1}^n x_i - y_i", "Sum(x[i] - y[i], (i, 1, n))"),
    (r"\sum\limits_{i=1}^n x^{(i)} x_n", "Sum(x[i]*x[n], (i, 1, n))"),
    (r"\prod_{i=1}^n a_i \cdot b", "Product(a[i], (i, 1, n))*b"),
    (r"\sum_{j=1}^n \delta_{ij}", "Sum(KroneckerDelta(i, j), (j, 1, n))"),
    (r"\sum_{k \in \{0,1\}} p^k", "p**0 + p**1"),
    (r"\int_0^\infty x + 1 \,\mathrm{d}x", "Integral(x + 1, (x, 0, oo))"),
    (r"\int_0^1\int_0^y xy\,dx\,dy", "Integral(Integral(x*y, (x, 0, y)), (y, 0, 1))"),
    (r"\lim_{x \to 0} \frac{\sin x}{x}", "Limit(sin(x)/x, x, 0)"),
    (r"\frac{d}{dx} x \sin x", "diff(x*sin(x), x)"),
    (r"\frac{\partial^2}{\partial x^2}\left[x^3\right]", "diff(x**3, x, 2)"),
    (r"\frac{\partial^2 (xy)}{\partial x \partial y}", "diff(diff(x*y, y), x)"),
    (r"\frac{d}{2}", "d/2"),
    (r"\left[t^2\right]_{t=0}^{1}", "Subs(t**2, t, 1) - Subs(t**2, t, 0)"),
    (r"\underbrace{a + b}_{c} \color{red}{x}", "(a + b)*x"),
    (r"α − β × 50\%", "alpha - beta*(50/100)"),
    (r"\mathbb{1}[x > 0]", "Piecewise((1, x > 0), (0, True))"),
    (
        r"\begin{cases} x, & \text{if } x \geq 0 \\ 0 & \text{otherwise.} \end{cases}",
        "Piecewise((x, x >= 0), (0, True))",
    ),
]
ARRAYS = ["X in R^(n,d)", "A in R^(d,d)", "w in R^d", "y in R^n"]
ARRAY_READINGS = [
    (r"\mathbf{w}^\top A \mathbf{w}", "w @ A @ w"),
    (r"\|y - Xw\|_2^2", "norm(y - X @ w)**2"),
    (r"y^T c X (X^T X)^{-1} w", "c*(y @ X @ inv(X.T @ X) @ w)"),
    (r"\log|A + cI| + \operatorname{tr}(A^2)", "log(det(A + c*eye(d))) + trace(A @ A)"),
    (r"\langle w, w \rangle + w \cdot w", "w @ w + w @ w"),
    (r"\nabla_w (w^T w)", "grad(w @ w, w)"),
    (r"\sum_{i=1}^n y_i^2", "Sum(y[i]**2, (i, 1, n))"),
]
REFUSALS = [
    (r"t(t + 1", "no partner"),
    (r"(a]", "closed by"),
    (r"\foo x", r"\\foo is not known"),
    (r"x_1 + \dots + x_n", "dots"),
    (r"x +", "missing"),
    (r"1/2x", "two ways"),
    (r"\sum_i x_i", "limit"),
    (r"\int_0^1 x", "differential"),
    (r"f(x, y)", "not a known function"),
    (r"\mathbb{E}[X]", "random"),
    (r"\lim_{x \to 0^+} x", "two-sided"),
    (r"\|x\|_1", "Euclidean"),
    (r"\begin{pmatrix} 1 \end{pmatrix}", "pmatrix"),
    (r"x = y", "one relation"),
    ("(" * 100 + "x" + ")" * 100, "nested deeper"),
    (r"\sqrt" * 500 + " x", "missing"),
    ("x" + "+x" * 20_000, "longer than"),
]


@pytest.mark.parametrize(("latex", "text"), READINGS)
def test_reads_as_the_claim_language_does(latex, text):
    assert read_latex_claim(f"{latex} = 0").left == read_claim(f"{text} = 0").left


@pytest.mark.parametrize(("latex", "text"), ARRAY_READINGS)
def test_reads_arrays_by_their_shapes(latex, text):
    assert read_latex_claim(f"{latex} = 0", ARRAYS).left == read_claim(f"{text} = 0", ARRAYS).left


def test_a_long_line_of_sums_is_read():
    claim = read_latex_claim(" + ".join([r"2\sum_{i=1}^n x_i"] * 25) + " = 0")
    assert claim.left == read_claim(" + ".join(["2*Sum(x[i], (i, 1, n))"] * 25) + " = 0").left


def test_infers_shapes_that_nobody_declared():
    shapes = read_latex_claim(r"(\mathbf{Xw})^T \mathbf{y} = 0").domain.shapes
    assert shapes["X"] == (*shapes["y"], *shapes["w"])
    assert shapes["y"] != shapes["w"]


def test_declarations_settle_calls_and_the_letter_e():
    claim = read_latex_claim(r"q(x) e = \mathbb{E}[X]", ["q: R -> R", "e > 0", "X random"])
    assert str(claim.statement) == "q(x)*e = E[X]"


def test_delimiters_and_decorations_change_nothing():
    dressed = r"$$\begin{equation} a &\overset{(1)}{\leq} b \,. \label{x} \tag{2}\end{equation}$$"
    assert read_latex_claim(dressed) == read_claim("a <= b")


@pytest.mark.parametrize(("latex", "reason"), REFUSALS, ids=range(len(REFUSALS)))
def test_declines_with_the_reason(latex, reason):
    with pytest.raises(InputError, match=reason):
        read_latex_claim(f"{latex} = 0")


@pytest.mark.parametrize(
    ("latex", "old", "change", "mended"),
    [
        (r"\tfrac12 + \ln b = 0", "log(b)", lambda old: -old, r"\tfrac12 - \ln b = 0"),
        (r"c - \alpha^2 = 0", "2", lambda old: lift(12), r"c - \alpha^{12} = 0"),
        (r"c - \alpha^2 = 0", "alpha", lambda old: Var("b"), r"c - b^2 = 0"),
        (r"\ln( x ) y = 0", "x", lambda old: old + 1, r"\ln( x + 1 ) y = 0"),
        (r"2x + \ln z = 0", "x", lambda old: old + 1, r"2 \,(x + 1) + \ln z = 0"),
    ],
)
def test_an_edit_keeps_the_rest_of_the_text(latex, old, change, mended):
    statement = read_latex_claim(latex).statement
    path, node = next(place for place in places(statement) if str(place[1]) == old)
    assert respell(latex, statement, path, change(node)) == mended


def _grown(parts):
    pairs = st.tuples(parts, parts)
    return st.one_of(
        st.builds(App, st.sampled_from(["+", "*", "/", "**", "Max"]), pairs),
        st.builds(App, st.sampled_from(["neg", "exp", "log", "sin", "Abs"]), st.tuples(parts)),
    )


leaves = st.sampled_from([Var("x"), Var("alpha"), Var("y_hat"), Var("p_1"), lift(2), lift(13)])


@settings(max_examples=120)
@given(st.recursive(leaves, _grown, max_leaves=6))
def test_what_is_printed_reads_back_with_the_same_value(expr):
    constant_power = (n for _, n in places(expr) if isinstance(n, App) and n.head == "**")
    if any(not isinstance(n.args[1], Num | Var) for n in constant_power):
        return  # towers outgrow every limit
    claim = read_latex_claim(f"{to_latex(expr)} = 0")
    assert screen(Claim(claim.left, "=", expr)) == screen(Claim(expr, "=", expr))


PIECES = r"""x 2 { } ( ) [ ] | \| ^ _ + - / ! ' , . & \\ \frac \sum \int \lim \log \sqrt \left
\right \hat \mathbf \text \operatorname \underbrace \overset \partial \nabla d e E \in \to \over
\bf = \begin{cases} \end{cases} \langle \rangle \mathbb{E} \arg \max \{ \} \not \binom T"""


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=9))
def test_any_text_is_read_or_declined(pieces):
    try:
        claim = read_latex_claim(" ".join(pieces) + " = x")
    except InputError as error:
        assert error.message
    else:
        assert str(claim.right) == "x"
