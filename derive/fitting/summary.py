"""A model's table, for the terminal and the notebook, and its plot."""

import math
from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_TERMS = 500


class Term(NamedTuple):
    name: str
    coef: float
    stderr: float  # NaN where there is none
    p_value: float


class Summary(str):
    """A table as plain text, which also knows its HTML and the numbers in it."""

    terms: Sequence[Term]
    _html: str

    @classmethod
    def of(cls, notes: list[str], terms: Sequence[Term]) -> "Summary":
        rows = [["term", "coef", "stderr", "p"], *map(_cells, terms[:_MOST_TERMS])]
        if all(math.isnan(term.stderr) for term in terms):
            rows = [row[:2] for row in rows]
        if len(terms) > _MOST_TERMS:
            notes = [*notes, f"The first {_MOST_TERMS} of {len(terms):,} terms are shown."]
        summary = cls("\n".join([*map(printable, notes), "", *_aligned(rows)]))
        summary.terms, summary._html = terms, _html_table(notes, rows)
        return summary

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self._html


def printable(text: str) -> str:
    """Users' text, with nothing in it that a terminal would act on."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _cells(term: Term) -> list[str]:
    numbers = zip(term[1:], (".6g", ".6g", ".3g"), strict=True)
    return [printable(term.name), *("-" if math.isnan(v) else format(v, f) for v, f in numbers)]


def _aligned(rows: list[list[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in rows]


def _html_table(notes: list[str], rows: list[list[str]]) -> str:
    def line(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    # These classes keep MathJax from typesetting a column named like "$a$".
    return (
        '<table class="tex2jax_ignore mathjax_ignore">'
        f"<caption>{'<br>'.join(map(escape, notes))}</caption>"
        f"<thead>{line('th', rows[0])}</thead>"
        f"<tbody>{''.join(line('td', row) for row in rows[1:])}</tbody></table>"
    )


def convergence_figure(history: np.ndarray, title: str) -> "Figure":
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    excess = history - history.min()
    if excess.any():
        axes.semilogy(np.where(excess > 0, excess, np.nan), marker="o" if len(excess) < 60 else "")
        axes.set_ylabel("objective above its least value")
    else:
        axes.plot(history, marker="o")
        axes.set_ylabel("objective")
    axes.set_xlabel("iteration")
    axes.set_title(f"Convergence: {title}", parse_math=False)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    return figure
