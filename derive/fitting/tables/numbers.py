"""Read columns as numbers, with the decimal mark that the file itself shows."""

from collections.abc import Sequence

import numpy as np

from derive.errors import InputError
from derive.fitting.design import Array
from derive.fitting.tables.source import Source, quoted, text_of

_OTHER_MARK = {".": ",", ",": "."}


def read_numbers(source: Source, columns: Sequence[int], mark: str | None) -> dict[int, Array]:
    """Each column's numbers, with NaN where a cell holds none."""
    if mark:
        return _fetch(source, {k: _with_mark(k, mark) for k in columns})
    numbers = _fetch(source, {k: f"TRY_CAST(c{k} AS DOUBLE)" for k in columns})
    unread = [k for k in columns if np.isnan(numbers[k]).any()]
    points, commas = (read_numbers(source, unread, mark) for mark in ".,")
    # Without a sign of decimal commas, 1.234 is what it seems.
    if source.separator != ";" and all(
        np.array_equal(points[k], numbers[k], True) and not _only(commas[k], points[k])
        for k in unread
    ):
        return numbers

    rest = [k for k in columns if k not in unread]
    readings = {
        ".": points | {k: numbers[k] for k in rest},
        ",": commas | read_numbers(source, rest, ","),
    }
    shown = {
        k: {
            mark
            for mark, other in _OTHER_MARK.items()
            if _only(readings[mark][k], readings[other][k])
        }
        for k in columns
    }
    in_file = set().union(*shown.values())
    for k in columns:
        point, comma = readings["."][k], readings[","][k]
        marks = shown[k] or in_file
        if len(shown[k]) == 2:  # the rarer spelling is then reported as a bad cell
            numbers[k] = min(point, comma, key=lambda reading: np.isnan(reading).sum())
        elif len(marks) == 1:
            numbers[k] = readings[min(marks)][k]
        elif np.array_equal(point, comma, equal_nan=True):
            numbers[k] = point
        else:
            row = int(np.argmax(np.abs(point - comma) > 0))
            raise InputError(
                f"{source.place(row)}, column {source.names[k]!r}: this could be "
                f"{point[row]:.15g} or {comma[row]:.15g}; give --decimal . or --decimal ,"
            )
    return numbers


def _only(reading: Array, other: Array) -> bool:
    """Whether some cell is a number in this reading alone."""
    return bool(np.any(np.isnan(other) & ~np.isnan(reading)))


def _with_mark(column: int, mark: str) -> str:
    """SQL for a cell as a number with this decimal mark, and perhaps with grouped thousands."""
    text, group = f"replace({text_of(column)}, '−', '-')", f"[{_OTHER_MARK[mark]} '’\xa0\u202f]"
    whole = rf"\d*|[1-9]\d?\d?({group}\d\d\d)+"
    pattern = rf"[+-]?({whole})([{mark}]\d*)?([eE][+-]?\d+)?"
    digits = f"translate({text}, {quoted(mark + group[1:-1])}, '.')"
    matches = f"regexp_full_match({text}, {quoted(pattern)})"
    return f"CASE WHEN {matches} THEN TRY_CAST({digits} AS DOUBLE) END"


def _fetch(source: Source, expressions: dict[int, str]) -> dict[int, Array]:
    arrays = source.select(f"coalesce({sql}, 'NaN')" for sql in expressions.values())
    return dict(zip(expressions, arrays, strict=True))
