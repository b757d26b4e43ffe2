"""Draw samples that respect the limits on each variable. `solving` sees to other conditions."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from random import Random

from flint import fmpq

from derive.balls import arrays, primitives
from derive.balls.arrays import Array, Ending
from derive.balls.conditions import infinite_side
from derive.balls.evaluation import evaluate
from derive.balls.infinite import ENDLESS
from derive.balls.numbers import ONE, ZERO, Number, Unknown, whole
from derive.balls.points import LEDGER, Point
from derive.language.expression import App, Expr, lift
from derive.language.meaning import formula
from derive.numeric.samples import Chance, Sample
from derive.numeric.space import Space, Variable, unquantified
from derive.numeric.values import Range, draw_number, draw_size

Fixed = Mapping[str, Sequence[fmpq]]

SIMPLE, ORDINARY = ("simple",), ("ordinary",)
FIRST = ("first",)  # in place of styles: the simplest value everywhere, and sizes of just `length`
_COEFFICIENTS = 4
_ENVELOPES = (lift(1), lift(1), formula("exp(x)"), formula("exp(-x**2)"))
_ENDINGS: tuple[Ending, ...] = ("stays", "stays", "stops", "stops", "cycles")
_MAX_WINDOW = {1: 24, 2: 8}
_MAX_ENTRIES = 100_000


def draw(space: Space, rng: Random, styles: Sequence[str], length: int, fixed: Fixed) -> Sample:
    """Raises `Undefined` or `Unknown` if a limit has no value."""
    envelope = rng.choice(_ENVELOPES) if space.domain.functions and styles != FIRST else lift(1)
    ending = rng.choice(_ENDINGS) if space.has_recurrence else "cycles"
    sample = Sample({}, {}, _chance(space, rng, styles), envelope, ending=ending)
    for name, variable in space.variables.items():
        needs_point = variable.shape or any(limit.other.names for limit in variable.limits)
        point = space.point(sample) if needs_point else {LEDGER: space.ledger}
        sample.shapes[name] = shape = _shape(space, variable, sample, point)
        copies = 1 + max(sample.chance.faces.get(name, (0,)))
        if not 0 < (count := copies * prod(shape)) <= _MAX_ENTRIES:
            raise Unknown(f"{name} has too many entries")
        space.ledger.steps += 5 + 4 * count
        if len(fixed.get(name, ())) == count:
            sample.numbers[name] = list(fixed[name])
        elif solved := _solved(space, variable, point, count):
            sample.numbers[name], condition = solved
            sample = sample.granting(condition) if condition else sample
        else:
            within = _range(variable, point)
            parts = (
                _numbers(space, variable, shape, within, rng, styles, length) for _ in range(copies)
            )
            sample.numbers[name] = [number for part in parts for number in part]
            if count == copies == 2 and _has_equality(space, name) and not within.choices:
                sample.numbers[name] = _standardised(sample.chance, name) or sample.numbers[name]
            if within.source:
                sample = sample.granting(within.source)
    return sample


def _shape(space: Space, variable: Variable, sample: Sample, point: Point) -> tuple[int, ...]:
    if variable.kind == "function":
        return (_COEFFICIENTS,)
    if variable.kind != "sequence":
        return tuple(whole(evaluate(size, point)) for size in variable.shape)
    sizes = [whole(sample.numbers[name][0]) for name in space.sizes if name in sample.numbers]
    window = max((*sizes, space.largest_index)) + 2 + 3 * space.has_shifts
    return (min(window, _MAX_WINDOW.get(variable.rank, 4)),) * variable.rank


def _solved(
    space: Space, variable: Variable, point: Point, count: int
) -> tuple[list[Number], Expr | None] | None:
    """The numbers that an equality gives outright, and the condition if that settles it."""
    for limit in variable.limits:
        if limit.relation == "=" and not limit.condition.names & space.domain.random:
            space.start_afresh()
            numbers = arrays.entries_of(evaluate(limit.other, point))
            if space.ledger.estimate:
                raise Unknown(f"in a condition, {space.ledger.estimate}")
            # Mirroring the entries of a symmetric matrix could undo it.
            is_settled = variable.name not in space.domain.symmetric
            if len(numbers) == 1 or (variable.kind == "array" and count % len(numbers) == 0):
                return numbers * (count // len(numbers)), limit.condition if is_settled else None
    return None


def _range(variable: Variable, point: Point) -> Range:
    within = Range(integer=variable.integer)
    for limit in variable.limits:
        if limit.relation == "in":
            if isinstance(limit.other, App) and limit.other.head == "set":
                within.choices = [evaluate(value, point) for value in limit.other.args]
                is_fixed = not (limit.other.names or limit.other.heads & ENDLESS or variable.shape)
                within.source = limit.condition if is_fixed else None
        elif (
            not infinite_side(limit.other) and type(x := evaluate(limit.other, point)) is not Array
        ):
            end = x if type(x) is fmpq else _approximately(x)
            if limit.relation in {"<", ">"} or type(x) is not fmpq:
                within.excluded += (end,)
            if limit.relation in {">", ">="} and (within.low is None or end > within.low):
                within.low = end
            if limit.relation in {"<", "<="} and (within.high is None or end < within.high):
                within.high = end
    return within


def _approximately(x: Number) -> fmpq:
    if not abs(x) < 2**5000:
        raise Unknown("a limit is out of range")
    return x.mid().fmpq() if abs(x) * 2**5000 > 1 else ZERO


def _numbers(
    space: Space,
    variable: Variable,
    shape: tuple[int, ...],
    within: Range,
    rng: Random,
    styles: Sequence[str],
    length: int,
) -> list[Number]:
    name, count = variable.name, prod(shape)
    if name in space.sizes:
        longer = name not in space.dimensions and "wide" in styles and rng.random() < 0.3
        size = rng.randint(6, 40) if longer else length
        if styles == FIRST:
            return [
                fmpq(length) if fmpq(length) in within and not within.choices else within.first()
            ]
        return [draw_size(rng, size, within)]
    if styles == FIRST:
        numbers = [within.first()] * count
    else:
        numbers = [
            draw_number(rng, rng.choice(styles), within, space.literals) for _ in range(count)
        ]
    if variable.rank == 1 and space.has_recurrence and not within.choices:
        numbers.sort(reverse=rng.random() < 0.5)
    if name in space.domain.positive_definite:
        return _positive_definite(Array(shape, numbers)).entries
    if variable.shape and max(shape) < 9 and _has_equality(space, name) and rng.random() < 0.5:
        return _orthonormal(shape, rng)
    return numbers


def _has_equality(space: Space, name: str) -> bool:
    conditions = (unquantified(c) for c in space.constraints if name in c.names)
    return any(isinstance(condition, App) and condition.head == "=" for condition in conditions)


def _positive_definite(matrix: Array) -> Array:
    """L @ L.T, for the lower triangle L with any zeros on its diagonal mended."""
    rows, indices = matrix.rows(), range(matrix.shape[0])
    entries = [
        (rows[i][j] or ONE) if i == j else rows[i][j] * (j < i) for i in indices for j in indices
    ]
    lower = Array(matrix.shape, entries)
    return arrays.matmul(lower, arrays.transpose(lower))


def _orthonormal(shape: tuple[int, ...], rng: Random) -> list[Number]:
    """A corner of a product of reflections: a unit vector, or orthonormal rows or columns."""
    size = max(shape)
    matrix = arrays.diagonal([ONE] * size)
    for _ in range(rng.randint(1, 2)):
        mirror = Array((size, 1), [fmpq(rng.choice((-2, -1, 1, 2, 3))) for _ in range(size)])
        projection = arrays.matmul(mirror, arrays.transpose(mirror))
        matrix -= arrays.matmul(matrix, projection) * (2 / arrays.trace(projection))
    return [entry for row in matrix.rows()[: shape[0]] for entry in row[: prod(shape[1:])]]


def _standardised(chance: Chance, name: str) -> list[Number] | None:
    """Two values with mean 0 and variance 1, if the odds make them rational."""
    pairs = zip(chance.probabilities, chance.faces[name], strict=True)
    second = sum(probability for probability, face in pairs if face)
    root = primitives.sqrt(second / (1 - second))
    return [root, -1 / root] if type(root) is fmpq and root != 1 else None


def _chance(space: Space, rng: Random, styles: Sequence[str]) -> Chance:
    """Variables that may depend on each other share a die; different dice are independent."""
    if not space.domain.random:
        return Chance()
    groups: list[list[str]] = []
    apart = len(space.domain.random) > 2 and rng.random() < 0.3
    for name in rng.sample(sorted(space.domain.random), len(space.domain.random)):
        free = (g for g in groups if all({name, m} not in space.domain.independent for m in g))
        if apart or (group := next(free, None)) is None:
            groups.append(group := [])
        group.append(name)
    # Fair coins and their parities are independent in pairs, though not all together.
    if apart or len(groups) > 4 or (len(groups) > 2 and rng.random() < 0.5):
        outcomes = range(1 << len(groups).bit_length())
        parities = {
            name: tuple((outcome & mask).bit_count() % 2 for outcome in outcomes)
            for mask, group in enumerate(groups, 1)
            for name in group
        }
        return Chance((fmpq(1, len(outcomes)),) * len(outcomes), parities)
    dice = [[rng.randint(1, 5) for _ in range(2 + (len(groups) < 3))] for _ in groups]
    if "ordinary" not in styles:  # odds of 1 to 4 allow a skewed variable that is standardised
        dice = [[1, rng.choice((1, 4)) if _has_equality(space, g[0]) else 1] for g in groups]
    throws = list(product(*(range(len(die)) for die in dice)))
    probabilities = tuple(
        prod((fmpq(die[face], sum(die)) for die, face in zip(dice, throw, strict=True)), start=ONE)
        for throw in throws
    )
    faces = {
        name: tuple(throw[k] for throw in throws)
        for k, group in enumerate(groups)
        for name in group
    }
    return Chance(probabilities, faces)
