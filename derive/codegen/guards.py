"""Learn a guard: a few comparisons that keep the points where a form is good, and no others."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from derive.codegen.lowering import number
from derive.codegen.operations import Values, nodes
from derive.language.expression import App, Expr, Var, app

Bins = NDArray[np.int16]
Mask = NDArray[np.bool_]
_MOST_CUTS, _MOST_FEATURES = 5, 50
_AT_MOST, _ABOVE, _SIZE_AT_MOST, _SIZE_ABOVE = range(4)


@cache
def _thresholds(dtype: type) -> NDArray[np.float64]:
    """Round numbers from zero up, closest together near one."""
    fine = (
        f"{digits}e{power}"
        for power in range(-2, 3)
        for digits in (1, 1.2, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8)
    )
    coarse = (f"1e{power}" for power in (*range(-20, 21), *range(-300, 301, 10), -36, 36, -25, 25))
    limits = np.finfo(dtype)
    overflows = (np.log(limits.max) // power for power in (1, 2, 3))
    sizes = np.array([0, *map(float, (*fine, *coarse, *overflows))])
    return np.unique(sizes[(sizes == 0) | (sizes > limits.tiny) & (sizes < limits.max)])


def features(form: Expr, variables: tuple[str, ...]) -> list[Expr]:
    """The values that a guard may test, most of them computed in any case; the simplest first."""
    found: list[Expr] = [Var(name) for name in variables]
    for node in nodes([form]):
        match node:
            case App("scaled" | "polynomial" | "fraction", (first, *_)):
                found.append(first)
            case App("+", parts):  # the ratio shows cancellation
                found += [*parts, node, app("/", node, max(parts, key=lambda part: part.size))]
            case App("/", parts):
                found += [*parts, node]
            case App(head, (argument,)) if head != "list":
                found += [argument, node] if head.startswith("log") else [argument]
    plain = (f.args[0] if isinstance(f, App) and f.head == "neg" else f for f in found)
    varying = [f for f in dict.fromkeys(plain) if f.names and f != form]
    return sorted(varying, key=lambda f: f.size)[:_MOST_FEATURES] + [form] * bool(form.names)


def binned(feature: Expr, values: Values) -> Bins:
    """Each value's place among the thresholds and their negatives. The last bin is for NaN."""
    x, sizes = values.column(feature), _thresholds(values.type).astype(values.type)
    places = np.searchsorted(sizes, np.abs(x))
    return np.where(
        np.isnan(x), 2 * len(sizes) + 1, len(sizes) + np.where(x < 0, -places, places)
    ).astype(np.int16)


@dataclass(frozen=True)
class Cut:
    """A comparison of a feature, or of its size, with the threshold at the end of a bin."""

    feature: Expr
    kind: int
    place: int

    def keeps(self, bins: Bins, middle: int) -> Mask:
        places = np.abs(bins - middle) if self.kind >= _SIZE_AT_MOST else bins
        return (places > self.place if self.kind % 2 else places <= self.place) & (
            bins <= 2 * middle
        )

    def condition(self, dtype: type) -> Expr:
        sizes = _thresholds(dtype)
        feature, place = self.feature, self.place - len(sizes)
        if self.kind >= _SIZE_AT_MOST:
            feature, place = app("Abs", self.feature), self.place
        if place >= 0:
            return app(("<=", ">")[self.kind % 2], feature, number(sizes[place]))
        return app(("<", ">=")[self.kind % 2], feature, number(-sizes[-place - 1]))


def learn(bins: Mapping[Expr, Bins], gains: NDArray, dtype: type) -> tuple[list[Cut], Mask]:
    """Cuts that keep as large a sum of gains as they can, and the points that they keep."""
    middle, names = len(_thresholds(dtype)), list(bins)
    table, price = np.array(list(bins.values())), 0.002 * gains[gains > 0].sum()
    offsets = np.arange(len(names))[:, None] * (2 * middle + 2)

    def kept(cuts: list[Cut]) -> Mask:
        masks = (cut.keeps(bins[cut.feature], middle) for cut in cuts)
        return np.logical_and.reduce([np.ones(len(gains), bool), *masks])

    def sums(mask: Mask) -> NDArray:
        """For each feature, kind and place, the gains that such a cut would keep."""
        weights = np.tile(gains[mask], len(names))
        counts = np.bincount(
            (table[:, mask] + offsets).ravel(), weights, offsets.size * (2 * middle + 2)
        )
        signed = counts.reshape(len(names), -1)[:, :-1].cumsum(axis=1)
        below = np.pad(signed[:, middle - 1 :: -1], [(0, 0), (0, 1)])
        sized = np.pad((signed[:, middle:] - below)[:, :-1], [(0, 0), (0, middle)], "edge")
        whole, signed = signed[:, -1:], signed[:, :-1]
        return np.stack([signed, whole - signed, sized, whole - sized], axis=1)

    def best(scores: NDArray, slack: float = 0) -> Cut:
        """Of equally good cuts, one on the simplest feature, in the middle of its free play."""
        tops = scores.max(axis=(1, 2), keepdims=True)
        ties = (scores >= tops - 1e-9 * np.abs(tops)) & (tops >= tops.max() - slack)
        feature, kind, _ = np.unravel_index(ties.argmax(), ties.shape)
        places = ties[feature, kind, : middle if kind >= _SIZE_AT_MOST else None].nonzero()[0]
        return Cut(names[feature], int(kind), int(places[len(places) // 2]))

    cuts: list[Cut] = []
    while (
        len(cuts) < _MOST_CUTS
        and gains[harmful := (mask := kept(cuts)) & (gains < 0)].sum() < -price
    ):
        useful = mask & (gains > 0)
        spared, lost = sums(harmful) - gains[harmful].sum(), gains[useful].sum() - sums(useful)
        cuts.append(best(spared / (lost + 5 * price + 1e-9)))
    for cut in list(cuts):  # now that the others are known, each may be moved or dropped
        cuts.remove(cut)
        scores = sums(mask := kept(cuts))
        if scores.max() > gains[mask].sum() + price:
            cuts.append(best(scores, min(price, 30)))
    return cuts, kept(cuts)
