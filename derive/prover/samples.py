"""A few points of a domain, to steer a search. They choose what is tried and prove nothing."""

from fractions import Fraction
from random import Random

from derive.prover.algebra.enclosures import Point, ball, enclose, signs_of
from derive.prover.algebra.field import ANY, Field, Formula, Test
from derive.prover.algebra.ratios import Ratio
from derive.prover.algebra.signs import interval
from derive.prover.algebra.solver import related

WANTED, TRIES = 8, 120


def samples(field: Field, value: Ratio) -> list[Point]:
    """Values for the atoms that `value` is built from."""
    facts, atoms = related(field, Test(value, ANY), field.facts)
    free = sorted(number for number in atoms if field.atoms[number].ball is None)
    random, model = Random(0), field.memory.get("model", {})
    points = []
    for attempt in range(TRIES):
        drawn = {k: _draw(field, k, random) for k in free}
        if attempt % 3 == 0:  # keep some of the solver's values, which meet the hard conditions
            drawn |= {
                k: model[k] for k in free if k in model and (not attempt or random.random() < 0.6)
            }
        point = {k: ball(number) for k, number in drawn.items()}
        known = dict(point)
        is_inside = all(_may_hold(field, fact, known) for fact in facts)
        if is_inside and enclose(field, value, known).is_finite():
            points.append(point)
        if len(points) == WANTED:
            break
    return points


def _draw(field: Field, number: int, random: Random) -> Fraction:
    low, high = interval(field, Ratio.atom(number))
    size = Fraction(2 ** random.uniform(-3, 3))
    if low is not None and high is not None:
        value = low + (high - low) * Fraction(random.random())
    elif low is None and high is None:
        value = size * random.choice((-1, 1))
    else:
        value = low + size if low is not None else (high or 0) - size
    return Fraction(round(value)) if field.atoms[number].integer else value


def _may_hold(field: Field, fact: Formula, point: Point) -> bool:
    if isinstance(fact, Test):
        return bool(signs_of(enclose(field, fact.value, point)) & fact.signs)
    outcomes = (_may_hold(field, part, point) for part in fact.parts)
    return all(outcomes) if fact.connective == "and" else any(outcomes)
