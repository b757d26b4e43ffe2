from pathlib import Path

import pytest

from derive.language.claim import read_claim, read_domain
from derive.language.parser import parse_expression
from derive.prover import contradictory, prove, solutions
from derive.prover.scope import Scope

LINES = Path(__file__).with_name("claims.txt").read_text().splitlines()


def outcome(text, where):
    proof = prove(read_claim(text, where))
    if not proof.found or not proof.missing:
        return "proved" if proof.found else "unproved"
    completed = outcome(text, [*where, *map(str, proof.missing)])
    return "conditional" if completed == "proved" else "conditions that do not suffice"


@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("#")])
def test_claim(line):
    expected, text, *where = line.split(" ;; ")
    assert outcome(text, where) == expected


@pytest.mark.parametrize(
    ("text", "where", "missing"),
    [
        ("x/x = 1", [], ["x != 0"]),
        ("1/x + log(x) = log(x) + 1/x", [], ["x > 0"]),
        (
            "Sum(log(a*x[i]**2) - log(a), (i, 1, n)) = Sum(log(x[i]**2), (i, 1, n))",
            ["x[i] > 0"],
            ["a*x[i]**2 > 0"],
        ),
        ("0*log(x) = 0", [], ["x > 0"]),
        ("1/(a**2 + a*b) = 1/a/(a + b)", ["a > 0"], ["a + b != 0"]),
        ("Sum(x[i]/x[i], (i, 1, n)) = n", [], ["x[i] != 0"]),
        ("diff(Abs(x), x) = sign(x)", [], ["x != 0"]),
        ("gamma(x + 1) = x*gamma(x)", ["x > -1"], ["x > 0 or x not in Z"]),
        ("Piecewise((x/x, x > 0), (1, True)) = 1", [], []),
        ("xlogy(p, p) = xlogy(p, p)", ["p >= 0"], []),
    ],
)
def test_what_is_missing_is_named(text, where, missing):
    assert [str(condition) for condition in prove(read_claim(text, where)).missing] == missing


@pytest.mark.parametrize(
    ("where", "is_empty"),
    [
        (["x > 1", "x < 0"], True),
        (["x**2 < 0"], True),
        (["n in Z", "0 < n < 1"], True),
        (["y in {0, 1}", "y > 2"], True),
        (["exp(x) < x"], True),
        (["x >= 1", "x <= 1"], False),
        (["x**2 + y**2 = 1"], False),
    ],
)
def test_contradictions(where, is_empty):
    assert contradictory(read_domain(where)) is is_empty


def test_the_solver_finds_a_thin_domain_and_a_single_bad_point():
    assert any(0 < p["x"] - 7 < 1e-30 for p in solutions(read_domain(["7 < x < 7 + 1e-30"])))
    assert any(p["x"] * 7 == 3 for p in prove(read_claim("(7*x - 3)**2 > 0")).suspects)


@pytest.mark.parametrize(
    ("text", "simplified"),
    [
        ("(x**2 - 1)/(x - 1)", "x + 1"),
        ("exp(x)*exp(x/2)", "exp(3*x/2)"),
        ("log(exp(a)*exp(b)) - b", "a"),
        ("Sum(2*x[j], (j, 1, n))", "2*Sum(x[i], (i, 1, n))"),
    ],
)
def test_simplify(text, simplified):
    scope = Scope(read_domain(["n in Z", "n >= 1"]))
    assert str(scope.simplify(parse_expression(text))) == simplified


def test_a_proof_names_its_methods():
    assert "cases" in prove(read_claim("y**2 - Abs(y) = 0", ["y in {-1, 0, 1}"])).method
    assert "derivative" in prove(read_claim("cosh(t) <= exp(t**2/2)")).method


def test_a_huge_expansion_is_given_up():
    assert not prove(read_claim("(x + y + z + 1)**100000 = x")).found
