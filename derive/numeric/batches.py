"""Hypothesis draws the recipes for batches of points.

It runs far fewer examples a second than balls can compare, so each example yields a batch.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

STYLES = ("simple", "ordinary", "edge", "literal", "wide", "tiny", "huge")
_BATCHES = 24


@dataclass(frozen=True)
class Batch:
    seed: int
    styles: tuple[str, ...]  # each number of a point is drawn in one of these
    length: int  # the usual size of sums and arrays


@cache
def batches() -> tuple[Batch, ...]:
    import hypothesis
    from hypothesis import strategies

    # Only coin flips: into any other strategy Hypothesis mixes constants that it finds in the
    # user's modules, and caches them on disk, so a verdict would depend on what is imported.
    def bits(count: int) -> strategies.SearchStrategy[Any]:
        flips = strategies.tuples(*[strategies.booleans()] * count)
        return flips.map(lambda heads: sum(head << k for k, head in enumerate(heads)))

    def chosen(mask: int) -> tuple[str, ...]:
        return ("ordinary", *(style for k, style in enumerate(STYLES) if mask >> k & 1))

    lengths = bits(3).map((2, 3, 1, 2, 3, 4, 2, 5).__getitem__)
    drawn: list[Batch] = []

    @hypothesis.seed(0)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=_BATCHES,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(strategies.builds(Batch, bits(12), bits(len(STYLES)).map(chosen), lengths))
    def collect(batch: Batch) -> None:
        drawn.append(batch)

    collect()
    return tuple(drawn)
