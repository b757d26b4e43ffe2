"""Figures of curves, and of the two sides of a refuted claim."""

from __future__ import annotations

import io
import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from derive.errors import InputError
from derive.language.claim import Claim
from derive.language.expression import Var, lift, substitute
from derive.render.curves import Curve, Sweep, heights
from derive.render.sections import section
from derive.verify import TIME_LIMIT, Result, verify_all

POINTS = 401
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # labels are users' text
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-3, 5),
    "axes.grid": True,
    "grid.alpha": 0.25,
    "legend.framealpha": 0.9,
    "lines.linewidth": 2,
}
_ORDERS = ("value", "derivative", "second derivative", "third derivative", "fourth derivative")


class Picture(Figure):
    """A figure that a notebook shows even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        self.savefig(png := io.BytesIO(), format="png")
        return png.getvalue()


@rc_context(_STYLE)
def plot_curves(
    curves: Sequence[Curve],
    derivatives: int = 0,
    span: tuple[float, float] | None = None,
    time_limit: float = TIME_LIMIT,
) -> Figure:
    """The curves in one panel, and a panel below it for each derivative."""
    low, high = span or (-4, 4)
    if not -1e300 < low < high < 1e300:
        raise InputError("the range needs two finite numbers, the lower one first")
    places = np.linspace(low, high, POINTS).tolist()
    figure = Picture((7, 4.2 + 1.9 * derivatives), layout="constrained")
    panels = figure.subplots(derivatives + 1, sharex=True, squeeze=False)[:, 0]
    for order, panel in enumerate(panels):
        shown = [curve for curve in curves if not (order and curve.reference)]
        sweeps = [Sweep(curve.height, curve.variable, places, order) for curve in shown]
        rows = list(heights(sweeps, time_limit))
        for curve, row in zip(shown, rows, strict=True):
            if not order and np.isnan(row).all():
                raise InputError(f"{curve.label} has no value in the range {low:g} to {high:g}")
            style = {"color": "black", "linewidth": 1.2, "zorder": 1.9} if curve.reference else {}
            _draw(panel, places, row, curve.label, **style)
        _frame(panel, rows)
        panel.set_ylabel(_ORDERS[order] if derivatives else "")
    if len(curves) == 1 and low < 0 < high:
        _add_symmetry(panels[0], curves[0], places, time_limit)
    panels[-1].set_xlabel(", ".join(dict.fromkeys(curve.axis for curve in curves)))
    panels[-1].set_xlim(low, high)
    _legend(panels[0])
    return figure


def _add_symmetry(panel: Axes, curve: Curve, places: list[float], time_limit: float) -> None:
    """Add the mirror image of a curve that is proved symmetric about a centre, as a sigmoid is."""
    x = curve.variable
    mirrored, centre = (substitute(curve.height, {x: new}) for new in (-Var(x), lift(0)))
    row, (middle,) = heights([Sweep(mirrored, x, places), Sweep(centre, x, [0.0])], time_limit)
    if abs(middle) > 0 and all(verify_all([Claim(curve.height + mirrored, "=", 2 * centre)])):
        name = curve.label.removesuffix(f"({x})")
        label = f"the same at -{x}: the two add up to {2 * middle:g}"
        if name != curve.label and name.isidentifier():
            label = f"{name}(-{x}) = {2 * middle:g} - {curve.label}"
        _draw(panel, places, row, label, linestyle="--", linewidth=1.5)
        panel.axhline(middle, color="grey", linewidth=0.8, linestyle=":")
        panel.plot(0, middle, "o", color="black")


@rc_context(_STYLE)
def plot_refutation(result: Result, variable: str | None = None) -> Figure:
    """Vary one number of the counterexample, and hold the rest."""
    if result.counterexample is None or not isinstance(result.claim, Claim):
        raise InputError(
            f"only a refuted claim has a counterexample to plot; this is {result.verdict}"
        )
    claim, cut = result.claim, section(result.claim, result.counterexample, variable)
    figure = Picture((7, 4.2), layout="constrained")
    panel = figure.subplots()
    for side, row, dashes, mark in (
        (claim.left, cut.left, "-", "o"),
        (claim.right, cut.right, "--", "x"),
    ):
        style = {"linestyle": "none", "marker": mark} if cut.discrete else {"linestyle": dashes}
        _draw(panel, cut.places, row, str(side), **style)
    ends = [row[cut.places.index(cut.at)] for row in (cut.left, cut.right)]
    label = f"fails at {result.counterexample}"
    panel.plot([cut.at] * 2, ends, "o:", color="crimson", linewidth=1.5, label=label)
    _frame(panel, [cut.left, cut.right], ends)
    if cut.discrete:
        panel.set_xticks(cut.places)
    panel.set_xlabel(cut.name)
    panel.set_title(_shortened(f"Refuted: {claim}", 75))
    _legend(panel)
    return figure


def _draw(
    panel: Axes, places: Sequence[float], row: Sequence[float], label: str, **style: Any
) -> None:
    gaps = _jumps(row) if "marker" not in style else []
    panel.plot(*(np.insert(a, gaps, math.nan) for a in (places, row)), label=label, **style)


def _jumps(row: Sequence[float]) -> list[int]:
    """Where to lift the pen: at a step far steeper than those around it, or across a pole."""
    around = np.lib.stride_tricks.sliding_window_view(np.pad(np.diff(row), 2), 5)
    before, step, after = np.sign(around[:, 1:4]).T
    sizes = abs(around)
    steep = sizes[:, 2] > 8 * np.maximum(sizes[:, :2].min(axis=1), sizes[:, 3:].min(axis=1))
    pole = (before == -step) & (after == -step) & (sizes.argmax(axis=1) == 2)
    visible = sizes[:, 2] > np.nanmax(np.abs([*row, 0])) / 100
    return (np.flatnonzero(visible & (steep | pole)) + 1).tolist()


def _frame(panel: Axes, rows: Sequence[Sequence[float]], keep: Sequence[float] = ()) -> None:
    """Cut off poles and steep tails, which would flatten everything else."""
    values = np.concatenate(rows)
    if not (values := values[np.isfinite(values)]).size:
        return
    low, high = np.percentile(values, [10, 85])
    if reach := high - low:
        kept = [value for value in keep if math.isfinite(value)]
        low = min([low - reach if values.min() < low - 3 * reach else values.min(), *kept])
        high = max([high + reach / 2 if values.max() > high + 1.5 * reach else values.max(), *kept])
        panel.set_ylim(low - (high - low) / 20, high + (high - low) / 20)


def _legend(panel: Axes) -> None:
    lines = [line for line in panel.lines if not str(line.get_label()).startswith("_child")]
    panel.legend(lines, [_shortened(str(line.get_label()), 60) for line in lines])


def _shortened(text: str, width: int) -> str:
    return textwrap.fill(text, width, max_lines=2, placeholder=" ...")
