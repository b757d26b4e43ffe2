import pytest

from derive.errors import InputError
from derive.language.claim import read_claim
from derive.language.definitions import read_definition
from derive.language.expression import substitute
from derive.language.parser import parse_expression


def conditions(text, *where):
    return {str(condition) for condition in read_claim(text, where).explicit.domain.conditions}


def unfolded(text, *definitions):
    defined = [read_definition(definition, {"f", "g", "P"}) for definition in definitions]
    return str(read_claim(f"{text} = 0", definitions=defined).explicit.left)


@pytest.mark.parametrize(
    ("text", "name", "value", "result"),
    [
        ("x + Sum(x, (x, 1, x))", "x", "2", "2 + Sum(x, (x, 1, 2))"),
        ("Sum(a*i, (i, 1, n))", "a", "i", "Sum(i*i1, (i1, 1, n))"),
        ("diff(x**2, x)", "x", "y", "diff(y**2, y)"),
        ("diff(x**2, x)", "x", "3", "Subs(diff(x1**2, x1), x1, 3)"),
        ("diff(a*x, x)", "a", "x", "Subs(diff(x*x1, x1), x1, x)"),
        ("diff(x*y, x)", "x", "y", "Subs(diff(x1*y, x1), x1, y)"),
    ],
)
def test_substitution_keeps_the_meaning(text, name, value, result):
    assert str(substitute(parse_expression(text), {name: parse_expression(value)})) == result


def test_an_undeclared_limit_is_a_whole_number_of_at_least_one():
    assert conditions("Sum(x[i], (i, 1, n)) = x[k]") == {"n in Z", "n >= 1", "k in Z"}
    assert conditions("Sum(i, (i, 1, n)) = 0", "n >= 0") == {"n >= 0", "n in Z"}


def test_a_condition_on_an_entry_holds_for_every_index_but_a_size():
    claim = read_claim("Sum(x[j], (j, 1, n)) > 0", ["x[i] >= 0", "x[n] > 0"]).explicit
    assert [condition.names for condition in claim.domain.conditions[:2]] == [{"x"}, {"x", "n"}]


def test_definitions_unfold():
    assert unfolded("P(y=1 | x)", "P(y | x) = f(y*x)", "f(t) = t**2") == "(1*x)**2"
    assert unfolded("diff(J, w)", "J = w**2") == "diff(w**2, w)"
    assert unfolded("f'(x)", "f(t) = t**3") == "diff(x**3, x)"
    assert unfolded("p[j]", "p[k] = Sum(z[j]*k, (j, 1, n))") == "Sum(z[j1]*j, (j1, 1, n))"
    assert unfolded("f(2)", "z = 5", "f(z) = z + 1") == "2 + 1"


@pytest.mark.parametrize(
    ("text", "definitions", "words"),
    [
        ("f(1)", ["f(x) = g(x)", "g(x) = f(x) + 1"], "circular"),
        ("f(1, 2)", ["f(x) = x"], "2 argument"),
        ("P(x=1 | y=2)", ["P(y | x) = y - x"], "order"),
        ("a0", [f"a{k} = a{k + 1} + a{k + 1}" for k in range(40)], "limit"),
        ("f(1)", ["f(x, x) = x"], "distinct"),
    ],
)
def test_bad_definitions_are_refused(text, definitions, words):
    with pytest.raises(InputError, match=words):
        unfolded(text, *definitions)


@pytest.mark.parametrize(
    ("text", "where", "words"),
    [
        ("9**9**9**9 = 1", [], "too large"),
        ("a @ b = 1", [], "declare"),
        ("X @ w = y", ["X in R^(n,d)", "w in R^n"], "inner sizes"),
        ("X @ X = 1", ["X in R^(n,d)"], "sizes agree, but"),
        ("X^T @ y = w", ["X in R^(n,d)", "y in R^n"], "the transpose is X.T"),
        ("X*w = y", ["X in R^(n,d)", "w in R^d", "y in R^n"], "the matrix product is @"),
        ("u = v", ["u in R^n", "v in R^d"], "mixes"),
        ("det(X) = 1", ["X in R^(n,d)"], "square"),
        ("x[1] = x", [], "with and without an index"),
        ("x[1] = x[1, 2]", [], "different numbers of indices"),
        ("w = w", ["w in R^d", "w in R^n"], "two different shapes"),
        ("Var[X] = 0", ["X independent of X"], "two different variables"),
        ("argmin(x**2, x) = 0", [], "sets"),
    ],
)
def test_a_claim_that_makes_no_sense_is_refused(text, where, words):
    with pytest.raises(InputError, match=words):
        read_claim(text, where)
