"""Read columns as numbers, with the decimal mark that the file itself shows."""

from collections.abc import Callable, Sequence

import numpy as np

from derive.errors import InputError
from derive.fitting.design import Array
from derive.fitting.tables.source import Source, quoted, text_of

_OTHER_MARK = {".": ",", ",": "."}


def read_numbers(source: Source, columns: Sequence[int], mark: str | None) -> dict[int, Array]:
    """Each column's numbers, with NaN where a cell holds none."""
    if source.separator is None:  # Parquet's numbers are not spelled
        return dict(zip(columns, _fetch(source, columns, _plain, "."), strict=True))
    mark = mark or _decimal_mark(source, columns)
    numbers = dict(zip(columns, _fetch(source, columns, _plain, mark), strict=True))
    unread = [k for k in columns if np.isnan(numbers[k]).any()]
    return numbers | dict(zip(unread, _fetch(source, unread, _spelled, mark), strict=True))


def _decimal_mark(source: Source, columns: Sequence[int]) -> str:
    """The mark that more cells require. Any that require the other are then bad cells."""
    # Semicolons hint at decimal commas. Without them or a comma, 1.234 is what it seems.
    suspect = "c{0} LIKE '%,%'" + " OR c{0} LIKE '%.%'" * (source.separator == ";")
    is_suspect = source.select(f"bool_or({suspect.format(k)}) IS TRUE" for k in columns)
    if not any(is_suspect):
        return "."
    for limit in (200, None):  # the first rows nearly always settle it
        points, commas = (np.array(_fetch(source, columns, _spelled, m, limit)) for m in ".,")
        unread_by_points, unread_by_commas = np.isnan(points).sum(), np.isnan(commas).sum()
        if np.any(np.isnan(points) != np.isnan(commas)):
            return "." if unread_by_points <= unread_by_commas else ","
    for k, row in np.argwhere(np.abs(points - commas) > 0).tolist():
        if is_suspect[k]:
            raise InputError(
                f"{source.place(row)}, column {source.names[columns[k]]!r}: this could be "
                f"{points[k, row]:.15g} or {commas[k, row]:.15g}; give --decimal . or --decimal ,"
            )
    return "."


def _fetch(
    source: Source,
    columns: Sequence[int],
    reading: Callable[[int, str], str],
    mark: str,
    limit: int | None = None,
) -> list[Array]:
    casts = (f"coalesce(TRY_CAST({reading(k, mark)} AS DOUBLE), 'NaN')" for k in columns)
    return source.select(casts, limit)


def _plain(column: int, mark: str) -> str:
    """SQL that quickly respells a cell of bare digits and this mark, and spoils any other."""
    return f"c{column}" if mark == "." else f"replace(replace(c{column}, '.', '?'), ',', '.')"


def _spelled(column: int, mark: str) -> str:
    """SQL that respells a number with this mark, and perhaps with grouped thousands."""
    text, groupers = f"replace({text_of(column)}, '−', '-')", f"{_OTHER_MARK[mark]} '’\xa0\u202f"
    pattern = rf"[+-]?(\d*|[1-9]\d?\d?([{groupers}]\d\d\d)+)([{mark}]\d*)?([eE][+-]?\d+)?"
    digits = f"translate({text}, {quoted(mark + groupers)}, '.')"
    return f"CASE WHEN regexp_full_match({text}, {quoted(pattern)}) THEN {digits} END"
