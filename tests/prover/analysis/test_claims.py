from pathlib import Path

import pytest

from derive.language.claim import read_claim, read_domain
from derive.language.expression import Var
from derive.language.meaning import formula
from derive.prover import prove
from derive.prover.analysis import limit
from derive.prover.scope import Scope

TEXT = Path(__file__).with_name("claims.txt").read_text(encoding="utf-8")
LINES = [line for line in TEXT.splitlines() if line and not line.startswith("#")]


def attempt(line):
    claim, _, rest = line.removeprefix("!").partition(";")
    where, _, needs = rest.partition("needs")
    proof = prove(read_claim(claim, [where] if where.strip() else []))
    return proof, [need.strip() for need in needs.split(",") if need]


@pytest.mark.parametrize("line", [line for line in LINES if line[0] != "!"])
def test_a_true_claim_is_proved_under_just_its_conditions(line):
    proof, needs = attempt(line)
    assert proof.found
    assert list(map(str, proof.missing)) == needs


@pytest.mark.parametrize("line", [line for line in LINES if line[0] == "!"])
def test_a_trap_is_not_proved(line):
    proof, _ = attempt(line)
    assert not proof.found


def test_a_stored_fact_is_named():
    proof, _ = attempt("Integral(exp(-x**2), (x, -oo, oo))**2 = pi")
    assert "the Gaussian integral" in proof.method


def test_a_false_claim_keeps_its_closed_form_to_be_refuted_through():
    proof, _ = attempt("Integral(exp(-a*x), (x, 0, oo)) = a")
    assert str(proof.closed) == "1/a = a"
    assert list(map(str, proof.closed.domain.conditions)) == ["a > 0"]


@pytest.mark.parametrize(
    ("text", "point", "side", "where", "expected"),
    [
        ("x*log(x)", "0", 1, [], "0"),
        ("x*log(x)", "0", -1, [], "None"),
        ("1/x", "0", -1, [], "-oo"),
        ("sigmoid(1/x)", "0", 1, ["x < 0"], "1"),
        ("a*x", "oo", -1, ["a > 0"], "oo"),
        ("tanh(a*x)", "-oo", 1, ["a != 0"], "Piecewise((-1, a > 0), (1, True))"),
        ("sin(x)", "oo", -1, [], "None"),
    ],
)
def test_one_sided_limit(text, point, side, where, expected):
    found = limit(formula(text), Var("x"), formula(point), side, Scope(read_domain(where)))
    assert str(found) == expected
