"""Closed forms of random integrals, series and limits, judged by mpmath at random parameters."""

import random
from collections import Counter
from fractions import Fraction

import pytest
from mpmath import mp

from derive.language.claim import read_claim
from derive.prover.analysis import close
from derive.prover.scope import Scope
from tests.soundness.oracle import value
from tests.soundness.scalars import DIGITS, Undefined, Unsure, real

CONSTANTS = ["a", "b", "a", "b", "1", "2", "1/2", "-1", "3", "a + 1", "-b", "a - b"]
PARAMETERS = [Fraction(n, 2) for n in (-5, -4, -3, -2, -1, 0, 1, 2, 2, 3, 4, 5, 7)]
DOMAINS = [[], ["a > 0"], ["a > 0", "b > 0"], ["0 < a < 1"], ["a in Z", "a >= 0", "b >= 0"]]
FACTORS = {
    "Integral": [
        "x", "x**2", "x**C", "exp(C*x)", "exp(-C*x)", "exp(-x)", "exp(-C*x**2)", "exp(-(x - C)**2)",
        "log(x)", "log(1 - x)", "(1 - x)**C", "1/(C + x)", "(1 + x)**(-C)", "1/(C + x**2)", "1/x",
        "sqrt(C - x**2)", "1/sqrt(x**2 + C)", "Abs(x - C)", "Max(x, C)", "sigmoid(C*x)", "erf(x)",
        "sigmoid(-x)", "cos(C*x)", "sin(x + C)", "exp(-C/x)", "exp(-Abs(x))", "sign(x - C)",
        "1/(x**2 + C*x + C)", "atan(x)", "(exp(-x) - exp(-C*x))", "exp(-x**C)",
        "(x - C)", "tanh(x)",
    ],
    "Sum": [
        "x", "x**2", "C**x", "C**(-x)", "(-1)**x", "(1/3)**x", "(C/4)**x", "1/factorial(x)", "1/x",
        "1/(x + C)", "1/(x + 1)", "1/(2*x + 1)", "1/factorial(2*x)", "gamma(x + C)/factorial(x)",
        "binomial(C, x)", "exp(-C*x)", "1/binomial(2*x, x)", "(C/5)**(2*x + 1)", "Abs(x - 2)",
    ],
    "Limit": [
        "x", "1/x", "x**C", "exp(C*x)", "exp(C/x)", "log(x)", "log(C + x)", "(1 + C/x)**x",
        "(1 + C*x)**(1/x)", "(exp(C*x) - 1)", "1/(x - C)", "Abs(x)", "sign(x)", "sigmoid(C*x)",
        "softplus(C*x)", "(sqrt(x**2 + C) - x)", "erfc(C*x)", "gamma(x + C)/gamma(x)", "atan(C*x)",
        "(1 - cos(C*x))", "digamma(x)", "C**x", "Max(x, C)", "1/x**2", "tanh(C/x)", "floor(x)",
        "sin(x)",
    ],
}  # fmt: skip
SEEDS = {"Integral": 12, "Sum": 12, "Limit": 60}
RANGES = {
    "Integral": ["0, oo", "-oo, oo", "0, 1", "1, oo", "0, a", "a, b", "-oo, b", "-1, 2"],
    "Sum": ["0, oo", "1, oo", "2, oo"],
    "Limit": ["oo", "oo", "0", "0", "-oo", "1", "a"],
}


def drawn(head, rng):
    def product():
        return "*".join(rng.choices(FACTORS[head], k=rng.choice((1, 2, 2, 3))))

    body = product() if rng.random() < 0.8 else f"{product()} - {product()}"
    while "C" in body:
        body = body.replace("C", f"({rng.choice(CONSTANTS)})", 1)
    place = rng.choice(RANGES[head])
    return f"Limit({body}, x, {place})" if head == "Limit" else f"{head}({body}, (x, {place}))"


def outcome(text, point):
    try:
        return real(value(text, point))
    except Undefined:
        return None


def holds(conditions, point):
    try:
        return all(value(str(condition), point) for condition in conditions)
    except Undefined:
        return False


def judge(head, seed):
    """How each of a few points came out: "same", "absent" or a description of the fault."""
    rng = random.Random(seed)
    text, where = drawn(head, rng), rng.choice(DOMAINS)
    claim = read_claim(f"{text} = 0", where).explicit
    closed, conditions = close(claim.left, Scope(claim.domain))
    points = ({"a": rng.choice(PARAMETERS), "b": rng.choice(PARAMETERS)} for _ in range(40))
    inside = (point for point in points if holds(where, point))
    for _, point in zip(range(3 if closed != claim.left else 0), inside, strict=False):
        try:
            with mp.workdps(DIGITS):
                expected = outcome(text, point)
                found = value(str(closed), point) if holds(conditions, point) else None
        except (Unsure, OverflowError):
            continue
        if found is None and expected is None:
            yield "absent"
        elif None not in (found, expected) and abs(real(found) - expected) < 1e-8 * (
            1 + abs(expected)
        ):
            yield "same"
        else:
            yield f"{text} is {expected} at {point}, not {closed} where {conditions}"


@pytest.mark.parametrize("head", FACTORS)
def test_closed_forms_and_their_conditions_agree_with_mpmath(head):
    outcomes = Counter(result for seed in range(SEEDS[head]) for result in judge(head, seed))
    assert set(outcomes) <= {"same", "absent"}
    assert outcomes["same"] >= 5
