"""Points of a problem's domain: everyday ones, extreme ones, and ones beside special values."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from derive.codegen.domains import closed_domain
from derive.codegen.lowering import lower
from derive.codegen.operations import Values, nodes
from derive.codegen.program import PERIODIC, Problem, all_of
from derive.errors import InputError
from derive.language.expression import Expr, Num

Points = dict[str, NDArray[np.floating]]
_ATTEMPTS = 60


def sample(problem: Problem, count: int, seed: int = 0, dtype: str = "float64") -> Points:
    """Up to `count` points, the same for the same seed."""
    rng, conditions = np.random.default_rng(seed), _conditions(problem)
    numbers = nodes([lower(problem.formula), *conditions])
    landmarks = {abs(float(node.value)) for node in numbers if isinstance(node, Num)}
    if problem.formula.heads & PERIODIC:
        landmarks |= {k * np.pi / 2 for k in (1, 2, 3, 4, 8)}
    centres = np.array(sorted(landmarks | {1.0}))
    batches, found = [], 0
    for _ in range(_ATTEMPTS):
        batch: Points = {}
        for name in problem.variables:
            own = [condition for condition in conditions if condition.names == {name}]
            drawn = 3 * count if own else count
            near = rng.choice(centres, drawn)
            for other in batch.values():  # nearly equal inputs are a trouble of their own
                near = np.where(rng.random(drawn) < 0.4, np.resize(other, drawn), near)
            column = _column(problem, name, near, rng, dtype)
            allowed = _holds(own, {name: column}) & np.isfinite(column)
            spare = np.resize(column[allowed], drawn) if allowed.any() else column
            batch[name] = np.where(allowed, column, spare[::-1])[:count]
        batches.append(chosen(batch, _holds(conditions, batch)))
        if (found := found + size(batches[-1])) >= count:
            break
    if not found:
        raise InputError("no floating-point input was found at which the formula is defined")
    return chosen(merged(*batches), slice(count))


def _column(
    problem: Problem, name: str, near: NDArray, rng: np.random.Generator, dtype: str
) -> NDArray:
    count, limits = len(near), np.finfo(dtype)
    if name in problem.choices:
        return rng.choice(problem.choices[name], count).astype(dtype)
    decades = np.log10(float(limits.max)) * 0.975
    overflow = np.log(float(limits.max))

    def spread(low: float, high: float) -> NDArray:
        return 10 ** rng.uniform(low, high, count)

    def signs() -> NDArray:
        return rng.choice([-1.0, 1.0], count)

    edges = [0, 0, 0.5, 1, 1, 2, 10**decades, 10**-decades, np.ceil(overflow)]
    with np.errstate(over="ignore"):
        bands = (
            (0.16, spread(-decades, decades)),
            (0.15, spread(-decades / 15, decades / 15)),
            (0.20, spread(-3, 3)),
            (0.12, rng.uniform(0, 4, count)),
            (0.12, rng.uniform(0, 40, count)),
            (0.05, rng.uniform(0, 1.15 * overflow, count)),
            (0.03, overflow * rng.uniform(0.97, 1.07, count) * rng.choice([0.5, 1, 1, 2], count)),
            (0.03, rng.choice(edges, count)),
            (0.07, near * (1 + signs() * spread(np.log10(limits.eps), 0))),
            (0.05, near + signs() * spread(-3, 3)),
            (0.02, near),
        )
        weights, columns = zip(*bands, strict=True)
        column = signs() * np.choose(rng.choice(len(bands), count, p=weights), columns) + 0.0
        return (np.rint(column) if name in problem.domain.integers else column).astype(dtype)


def around(problem: Problem, points: Points, count: int, seed: int) -> Points:
    """Points of the domain that are near the given ones, at several distances."""
    rng = np.random.default_rng(seed)
    moved = chosen(points, rng.integers(size(points), size=count) if size(points) else slice(0))
    for name, column in moved.items():
        if name not in problem.choices and name not in problem.domain.integers:
            reach = rng.choice([0, 0.003, 0.05, 0.5, 5], len(column))
            with np.errstate(over="ignore"):
                moved[name] = (column * np.exp(reach * rng.normal(size=len(column)))).astype(
                    column.dtype
                )
    sizes = np.abs(list(moved.values()))
    limits = np.finfo(sizes.dtype)
    is_normal = (sizes == 0) | (sizes > 1e4 * limits.tiny) & (sizes < limits.max / 1e4)
    return chosen(moved, _holds(_conditions(problem), moved) & is_normal.all(axis=0))


def is_everyday(points: Points) -> NDArray[np.bool_]:
    """The inputs for which code should be fastest."""
    sizes = np.abs(list(points.values()))
    return ((sizes == 0) | (sizes > 1e-3) & (sizes < 30)).all(axis=0)


def kind_of(points: Points) -> NDArray[np.int64]:
    """One number for all the points whose inputs have the same signs and roughly the same sizes."""
    kinds = np.zeros(size(points), np.int64)
    earlier: list[NDArray] = []
    for x in points.values():
        vast = float(np.finfo(x.dtype).max) ** 0.3
        kinds = (
            32 * kinds + 2 * np.digitize(np.abs(x), [0, 1 / vast, 0.01, 30, vast], True) + (x < 0)
        )
        with np.errstate(all="ignore"):
            kinds += 16 * np.any([np.abs(x / other - 1) < 0.01 for other in earlier], axis=0)
        earlier.append(x)
    return kinds


def _conditions(problem: Problem) -> list[Expr]:
    return [lower(c) for c in (*problem.requirements, *closed_domain(problem))]


def _holds(conditions: Iterable[Expr], points: Points) -> NDArray[np.bool_]:
    return Values(points).column(all_of(*conditions))


def size(points: Points) -> int:
    return len(next(iter(points.values())))


def chosen(points: Points, which: NDArray | slice) -> Points:
    return {name: column[which] for name, column in points.items()}


def merged(*parts: Points) -> Points:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
