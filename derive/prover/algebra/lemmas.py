"""Textbook facts about functions, which z3 is given for each value that a question mentions.

`f` is the function's value at `x`, and `g` its value at `y`. A logarithm counts as an exponential,
with the two roles exchanged.
"""

from collections.abc import Iterator
from itertools import combinations

from derive.language.meaning import condition
from derive.prover.algebra.field import NIL, Application, Field, Formula, Junction, Test, opposite
from derive.prover.algebra.ratios import Ratio
from derive.prover.algebra.reading import formula
from derive.prover.algebra.signs import plain_signs
from derive.prover.algebra.solver import related

MAX_COMPARED = 7  # values of one function that are compared pair by pair

_BELOW_DIAGONAL = "x = 0 and f = 0 or 0 < f < x or x < f < 0"
FACTS = {
    "exp": ("f > 0", "x = 0 and f = 1 or x != 0 and f > 1 + x and f*(1 - x) < 1"),
    "sin": (
        "x = 0 and f = 0 or x > 0 and -x < f < x or x < 0 and x < f < -x",
        "f > 0 or not (0 < x < pi or -2*pi < x < -pi)",
        "f < 0 or not (-pi < x < 0 or pi < x < 2*pi)",
        "f = 0 or x != pi and x != -pi and x != 2*pi",
    ),
    "cos": (
        "f > 0 or not -pi/2 < x < pi/2",
        "f < 0 or not (pi/2 < x < 3*pi/2 or -3*pi/2 < x < -pi/2)",
        "f = 0 or x != pi/2 and x != -pi/2",
        "f = 1 or x != 0",
    ),
    "atan": ("-pi/2 < f < pi/2", _BELOW_DIAGONAL),
    "asin": ("x**2 > 1 or -pi/2 <= f <= pi/2 and (x = 0 and f = 0 or 0 < x < f or f < x < 0)",),
    "erf": ("-1 < f < 1", "x = 0 and f = 0 or x > 0 and f > 0 or x < 0 and f < 0"),
    "floor": ("f <= x < f + 1",),
    "gamma": ("x <= 0 or f > 0",),
    "digamma": ("x <= 0 or log(x) - 1/x < f < log(x) - 1/(2*x)",),
    "trigamma": ("x <= 0 or 1/x + 1/(2*x**2) < f < 1/x + 1/x**2",),
}

_FUNCTION = "x != y or f = g"
_INCREASING = "x < y and f < g or x = y and f = g or x > y and f > g"
_DECREASING = "x < y and f > g or x = y and f = g or x > y and f < g"
COMPARISONS = {
    "exp": _INCREASING,
    "atan": _INCREASING,
    "erf": _INCREASING,
    "asin": f"x**2 > 1 or y**2 > 1 or {_INCREASING}",
    "sin": f"not (-pi/2 <= x <= pi/2 and -pi/2 <= y <= pi/2) or {_INCREASING}",
    "cos": f"not (0 <= x <= pi and 0 <= y <= pi) or {_DECREASING}",
    "digamma": f"x <= 0 or y <= 0 or {_INCREASING}",
    "trigamma": f"x <= 0 or y <= 0 or {_DECREASING}",
    "floor": "x < y and f <= g or x = y and f = g or x > y and f >= g",
}


def lemmas(field: Field, question: Formula) -> list[Formula]:
    _, atoms = related(field, question, field.facts)
    by_function: dict[str, list[Application]] = {}
    for use in list(field.applications):
        own = use.argument.atoms | use.value.atoms
        if own and own <= atoms:
            by_function.setdefault(use.function, []).append(use)
    with field.splitting(False):
        return [lemma for uses in by_function.values() for lemma in _about(field, uses)]


def _about(field: Field, uses: list[Application]) -> Iterator[Formula]:
    function = uses[0].function
    for use in uses:
        yield from (_instance(field, fact, use) for fact in FACTS.get(function, ()))
    for pair in combinations(uses[-MAX_COMPARED:], 2):
        yield _instance(field, COMPARISONS.get(function, _FUNCTION), *pair)


def _instance(field: Field, text: str, *uses: Application) -> Formula:
    if (text, uses) not in field.memory:
        values = [field.reduce(value) for use in uses for value in (use.argument, use.value)]
        names = dict(zip("xfyg", map(field.placeholder, values), strict=False))
        undefined = [Test(pole, NIL) for pole in dict.fromkeys(_poles(field, values))]
        unmet = [opposite(use.given) for use in uses if use.given]
        fact = formula(field, condition(text, **names))
        field.memory[text, uses] = Junction("or", (*undefined, *unmet, fact))
    return field.memory[text, uses]


def _poles(field: Field, values: list[Ratio]) -> Iterator[Ratio]:
    """What must not be zero for these values to mean anything, unless it plainly never is."""
    atoms = [field.atoms[k] for k in field.closure(k for value in values for k in value.atoms)]
    poles = [value.denominator for value in (*values, *(arg for a in atoms for arg in a.args))]
    poles += [atom.args[0] for atom in atoms if atom.kind == "log"]
    return (pole for pole in poles if 0 in plain_signs(field, pole))
