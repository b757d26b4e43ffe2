"""Read columns as numbers, with the decimal mark that the file itself shows."""

from collections.abc import Sequence

import numpy as np

from derive.errors import InputError
from derive.fitting.design import Array
from derive.fitting.tables.source import Source, quoted, text_of

_OTHER_MARK = {".": ",", ",": "."}


def read_numbers(source: Source, columns: Sequence[int], mark: str | None) -> dict[int, Array]:
    """Each column's numbers, with NaN where a cell holds none."""
    if source.separator is None:  # Parquet's numbers are not spelled
        expressions = [f"TRY_CAST(c{k} AS DOUBLE)" for k in columns]
    else:
        mark = mark or _decimal_mark(source, columns)
        expressions = [_number(k, mark) for k in columns]
    arrays = source.select(f"coalesce({sql}, 'NaN')" for sql in expressions)
    return dict(zip(columns, arrays, strict=True))


def _decimal_mark(source: Source, columns: Sequence[int]) -> str:
    """The mark that more cells require. Any that require the other are then bad cells."""
    # Semicolons hint at decimal commas. Without them or a comma, 1.234 is what it seems.
    suspect = "c{0} LIKE '%,%'" + " OR c{0} LIKE '%.%'" * (source.separator == ";")
    is_suspect = source.select(f"bool_or({suspect.format(k)}) IS TRUE" for k in columns)
    if not any(is_suspect):
        return "."
    for limit in (200, None):  # the first rows nearly always settle it
        points, commas = (
            np.array(
                source.select((f"coalesce({_number(k, mark)}, 'NaN')" for k in columns), limit)
            )
            for mark in ".,"
        )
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


def _number(column: int, mark: str) -> str:
    """SQL for a cell as a number with this mark: quickly if it is plain, else by a pattern."""
    cell, other = f"c{column}", _OTHER_MARK[mark]
    plain = cell if mark == "." else f"replace(replace({cell}, '.', '?'), ',', '.')"
    text, separators = f"replace({text_of(column)}, '−', '-')", f"{other} '’\xa0\u202f"
    pattern = rf"[+-]?(\d*|[1-9]\d?\d?([{separators}]\d\d\d)+)([{mark}]\d*)?([eE][+-]?\d+)?"
    digits = f"translate({text}, {quoted(mark + separators)}, '.')"
    spelled = f"CASE WHEN regexp_full_match({text}, {quoted(pattern)}) THEN {digits} END"
    return f"coalesce(TRY_CAST({plain} AS DOUBLE), TRY_CAST({spelled} AS DOUBLE))"
