import pytest

import derive
from derive.language.claim import read_claim
from derive.language.definitions import read_definition
from derive.language.expression import replace_at
from derive.language.parser import parse_relation
from derive.verify import decide
from derive.verify.edits import edits
from derive.verify.splice import skeleton, spliced

SQUARE = "A in R^(d,d), B in R^(d,d)"


@pytest.mark.parametrize(
    ("left", "slip", "fix", "where"),
    [
        ("exp(η)/(1 + exp(η))", "= 1/(1 + exp(η))", "= 1/(1 + exp(-η))", ()),
        ("exp(a + b)", "= exp(a) + exp(b)", "= exp(a)*exp(b)", ()),
        ("ln(a/b)", "= ln(a) + ln(b)", "= ln(a) - ln(b)", "a, b > 0"),
        ("(x+1)^2", "= x^2+x+1", "= x^2+2*x+1", ()),
        ("diff(sin(k*x), x)", "= cos(k*x)", "= k*cos(k*x)", ()),
        ("diff(1/x, x)", "= -1/x**3", "= -1/x**2", "x > 0"),
        ("beta(a, b + 1)/beta(a, b)", "= a/(a + b)", "= b/(a + b)", "a, b > 0"),
        ("diff(x**3/3 - x, x)", "= (x - 1)**2", "= x**2 - 1", ()),
        ("Sum(x[i + 1] - x[i], (i, 1, n))", "= x[n] - x[1]", "= x[n + 1] - x[1]", ()),
        ("total(A*B)", "= trace(A @ B)", "= trace(A.T @ B)", SQUARE),
        ("Var[c*X]", "= c*Var[X]", "= c**2*Var[X]", "X random"),
        ("log(x)", "≥ x - 1", "<= x - 1", "x > 0"),
        ("cosh(x)", "> 1", ">= 1", ()),
        ("17*3", "= 41", "= 51", ()),
    ],
)
def test_the_first_fix_undoes_the_slip_in_the_authors_spelling(left, slip, fix, where):
    assert derive.prove(f"{left} {slip}", where).fixes[0] == f"{left} {fix}"


def test_a_fix_of_latex_is_latex():
    fix = derive.prove(r"\frac{e^\eta}{1+e^\eta} = \frac{1}{1+e^{\eta}}", latex=True).fixes[0]
    assert fix.replace(" ", "") == r"\frac{e^\eta}{1+e^\eta}=\frac{1}{1+e^{-\eta}}"


def test_a_fix_keeps_defined_names():
    claim = read_claim("P(-x) = 1 + P(x)", definitions=[read_definition("P(x) = 1/(1 + exp(-x))")])
    assert decide(claim).fixes[0] == "P(-x) = 1 - P(x)"


@pytest.mark.parametrize(
    ("claim", "trivial"),
    [
        ("a + b = b - a", "a + b = b + a"),
        ("exp(x) <= cosh(x)", "-exp(x) <= cosh(x)"),
        ("sign(x)**2 = 1", "sign(1)**2 = 1"),
        ("a*(x - y) = 0", "a*(x - x) = 0"),
        ("sqrt(x**2) = x", "sqrt(x)**2 = x"),
        ("factorial(10**12) = 1", "factorial(10**12) = 1 + factorial(10**12)"),
    ],
)
def test_no_fix_is_trivial_or_dodges_the_counterexample(claim, trivial):
    result = derive.prove(claim)
    assert result.verdict == "refuted"
    assert trivial not in result.fixes


def test_only_a_refuted_claim_has_fixes():
    assert derive.prove("x/x = 1").fixes == []


@pytest.mark.parametrize(
    "text",
    ["-a^2 + (b-c)/ln(2*a) - |c| = a*(b + 1) - -c", "Sum(x[i]/2, (i,1,n))*φ ≤ √(n) - 1.50*n²"],
)
def test_every_edit_reads_back_as_the_edited_claim(text):
    claim = read_claim(text)
    for edit in edits(claim)[::3]:
        read = parse_relation(spliced(claim, edit.path, edit.new))
        assert skeleton(read) == skeleton(replace_at(claim.statement, edit.path, edit.new))


@pytest.mark.parametrize(
    ("claim", "where", "remedy"),
    [
        ("sqrt(x**2) = x", (), "x >= 0"),
        ("Abs(a - b) = b - a", (), "a <= b"),
        ("y**2 = y", (), "y in {0, 1}"),
        ("grad(x @ A @ x, x) = 2*A @ x", "A in R^(d,d), x in R^d", "A in Sym(d)"),
        ("E[X*Y] = E[X]*E[Y]", "X, Y random", "X independent of Y"),
        ("x + 1 = x", (), ""),
        ("2*x = x", "x >= 0", ""),
    ],
)
def test_the_reason_names_a_simple_condition_that_suffices(claim, where, remedy):
    assert derive.prove(claim, where).reason.partition("; it holds if ")[2] == remedy
