"""The verdict for each combination of what the two checks can report, then real claims."""

import math
from fractions import Fraction

import pytest

import derive
from derive import numeric, prover
from derive.errors import InputError, InternalError
from derive.language.claim import read_claim
from derive.language.meaning import condition
from derive.numeric import Counterexample, Findings
from derive.prover import Proof
from derive.verify import Verdict, at_best_tested, cited, verify_all, weakest
from derive.verify.decision import decide, judged

CLAIM = read_claim("x/x = 1")
POINT = Counterexample({"x": Fraction(1)}, "2", "1")
PROOF, NO_PROOF = Proof(True, "by algebra"), Proof(False, "stuck")
PARTIAL_PROOF = Proof(True, "by algebra", missing=(condition("x != 0"),))


@pytest.fixture
def given_reports(monkeypatch):
    def judge(proof, findings):
        monkeypatch.setattr(prover, "prove", lambda claim, thorough: proof)
        monkeypatch.setattr(numeric, "search", lambda *arguments, **options: findings)
        return judged(CLAIM)

    return judge


@pytest.mark.parametrize(
    ("proof", "findings", "verdict"),
    [
        (PROOF, Findings(points=9), "proved"),
        (PARTIAL_PROOF, Findings(points=9, undefined_at=POINT), "conditional"),
        (NO_PROOF, Findings(points=9), "tested"),
        (NO_PROOF, Findings(POINT), "refuted"),
        (NO_PROOF, Findings(Counterexample({}, "2", "1")), "refuted"),
        (PROOF, Findings(points=0), "unchecked"),
        (NO_PROOF, Findings(points=0), "unchecked"),
        (PROOF, Findings(points=9, doubt="an estimate disagrees"), "unchecked"),
        (NO_PROOF, Findings(points=9, doubt="an estimate disagrees"), "unchecked"),
    ],
)
def test_verdict(given_reports, proof, findings, verdict):
    result = given_reports(proof, findings)
    assert result.verdict == verdict
    assert bool(result) == (verdict == "proved")
    assert result.conditions == (("x != 0",) if verdict == "conditional" else ())


@pytest.mark.parametrize(
    ("proof", "findings"),
    [
        (PROOF, Findings(POINT)),
        (PARTIAL_PROOF, Findings(POINT)),
        (PROOF, Findings(points=9, undefined_at=POINT)),
    ],
)
def test_checks_that_disagree_are_an_internal_error(given_reports, proof, findings):
    with pytest.raises(InternalError, match="disagree"):
        given_reports(proof, findings)


def test_a_proved_closed_form_refutes_where_an_estimate_cannot(monkeypatch):
    closed = read_claim("0 = x")
    monkeypatch.setattr(
        prover, "prove", lambda claim, thorough: Proof(False, "stuck", closed=closed)
    )
    result = judged(read_claim("Limit(sin(t)/t, t, oo) = x"))
    assert (result.verdict, result.counterexample.left) == ("refuted", "0")
    assert "closed form" in result.reason


def test_the_conditions_of_a_conditional_claim_prove_it():
    claim = "log(a*b) = log(a) + log(b)"
    result = derive.prove(claim, where="a > 0")
    assert result.verdict == "conditional"
    assert derive.prove(claim, where=["a > 0", *result.conditions]).verdict == "proved"


def test_a_counterexample_is_exact_and_really_fails():
    point = derive.prove("exp(a + b) = exp(a) + exp(b)").counterexample
    a, b = point["a"], point["b"]
    assert isinstance(a, Fraction)
    assert float(point.left) == pytest.approx(math.exp(a + b), rel=1e-5)
    assert float(point.right) == pytest.approx(math.exp(a) + math.exp(b), rel=1e-5)


@pytest.mark.parametrize("claim", ["x = x", "x = x + 1"])
def test_contradictory_conditions_are_an_input_error(claim):
    with pytest.raises(InputError, match="contradict"):
        derive.prove(claim, where=["x > 1", "x**2 < 1"])


def test_one_bad_claim_does_not_end_a_run():
    bad, good = verify_all([read_claim("x = x", ["x > 1", "x < 0"]), read_claim("x = x")])
    assert (bad.verdict, type(bad.error), good.verdict) == ("unchecked", InputError, "proved")


def test_sides_that_are_nowhere_defined_do_not_pass():
    assert derive.prove("log(-1 - x**2) = log(-1 - x**2)").verdict == "unchecked"


def test_latex():
    assert derive.prove(r"\frac{e^x}{1 + e^x} = \frac{1}{1 + e^{-x}}", latex=True)


def test_verdicts_are_only_ever_weakened():
    proved, refuted = derive.prove("x + x = 2*x"), derive.prove("x + x = x")
    assert [cited(r, "a law").verdict for r in (proved, refuted)] == ["given", "refuted"]
    assert [at_best_tested(r, "").verdict for r in (proved, refuted)] == ["tested", "refuted"]
    assert weakest([Verdict.TESTED, Verdict.PROVED, Verdict.CONDITIONAL]) == "tested"
    assert weakest([]) == "unchecked"


def test_a_refuted_power_of_a_matrix_is_not_taken_for_its_inverse():
    result = derive.prove("A^-1 @ A = eye(2)", where="A in SPD(2)")
    assert result.verdict == "refuted"
    assert result.reason.endswith("acts entry by entry, and the inverse is inv(A)")


def test_one_forgotten_condition_is_named_beside_the_exact_ones():
    text = "loggamma(y + r) - log(gamma(r)) = log(gamma(y + r)/gamma(r))"
    result = decide(read_claim(text, ["y >= 0"]))
    assert result.verdict == "conditional"
    assert result.reason.endswith("r > 0 would be enough")


def test_a_refutation_through_a_closed_form_gives_every_variable():
    result = decide(read_claim("Integral(exp(-2*Abs(t - y)), (t, -oo, oo)) = 4"))
    assert set(result.counterexample) == {"y"}
