"""Decide what each column of a table is, and build X and y from them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import sparse

from derive.errors import InputError
from derive.fitting.design import Array, Matrix
from derive.fitting.inputs import suggestion
from derive.fitting.tables.numbers import read_numbers
from derive.fitting.tables.source import Source, open_source, plain

_NO_NUMBER = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "."}
_TOTALS = {"total", "totals", "grand total", "sum", "average", "mean"}
# An amount with its unit, a date, or a time.
_QUANTITY = re.compile(
    r"""
      \(? [+-]? [$€£¥₹]? [\s+-]* \d[\d.,\s]* ([$€£¥₹%] | (?!st|nd|rd|th)[a-zA-Z]{2,3})? \)?
    | \d{1,4} ([-/.]) \d\d? \2 \d{1,4} .*
    | \d\d? : \d\d .*
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Data:
    X: Matrix
    y: Array
    weights: Array | None
    names: list[str]  # of X's columns
    baselines: dict[str, str]  # for each column of categories, the one that has no indicator
    notes: list[str]  # on what was left out
    source: Source
    rows: Array  # of the source


@dataclass(frozen=True)
class _Column:
    values: Array  # numbers or, for text, positions in `levels`; NaN where missing
    levels: list[str] | None = None


def read_table(
    path: Path,
    target: str,
    *,
    columns: Sequence[str] = (),
    exclude: Sequence[str] = (),
    categories: Sequence[str] = (),
    weights: str | None = None,
    decimal: str | None = None,
    drop_incomplete: bool = False,
    intercept: bool = True,
) -> Data:
    source = open_source(path, target)
    label, weight = _find(source, target), _find(source, weights) if weights else None
    features, notes = _choose(source, columns, exclude, [label, weight])
    as_text = _find_all(source, categories)
    used = [*features, label, *([] if weight is None else [weight])]
    numbers = read_numbers(source, [k for k in used if k not in as_text], decimal)
    table = {k: _column(source, k, numbers.pop(k, None), k in features) for k in used}
    if weight is not None and table[weight].levels:
        raise InputError(f"{path}: the weights in {source.names[weight]!r} are not numbers")
    rows = _complete_rows(source, table, drop_incomplete, notes)

    blocks, names, baselines = [], [], {}
    for k in features:
        name, values, levels = source.names[k], table[k].values[rows], table[k].levels
        if levels is None:
            blocks.append(values[:, None])
            names.append(name)
            continue
        present, codes = np.unique(values.astype(int), return_inverse=True)
        # Without an intercept, the first column of categories stands in for it.
        first = int(intercept or any(map(sparse.issparse, blocks)))
        blocks.append(sparse.eye_array(len(present), format="csr")[codes][:, first:])
        names += [f"{name}={levels[level]}" for level in present[first:]]
        if first:
            baselines[name] = levels[present[0]]
    if not names:
        raise InputError(f"{path} has no column that varies, to fit {target!r} on")
    y = _labels(table[label], rows)
    row_weights = None if weight is None else table[weight].values[rows]
    return Data(_joined(blocks), y, row_weights, names, baselines, notes, source, rows)


def _find(source: Source, name: str) -> int:
    for spelling in (str.strip, plain):
        found = [k for k, other in enumerate(source.names) if spelling(other) == spelling(name)]
        if len(found) > 1:
            raise InputError(f"{source.path} has {len(found)} columns named {name!r}")
        if found:
            return found[0]
    raise InputError(f"{source.path} has no column {name!r}; {suggestion(name, source.names)}")


def _find_all(source: Source, lists: Sequence[str]) -> list[int]:
    """Each text is one name, or several with commas between."""
    known = set(map(plain, source.names))
    names = (
        name for text in lists for name in ([text] if plain(text) in known else text.split(","))
    )
    return list(dict.fromkeys(_find(source, name) for name in names))


def _choose(
    source: Source, columns: Sequence[str], exclude: Sequence[str], taken: list[int | None]
) -> tuple[list[int], list[str]]:
    chosen, notes = _find_all(source, columns), []
    for k in set(chosen).intersection(taken):
        raise InputError(
            f"{source.names[k]!r} is the target or the weights, so not a column to fit on"
        )
    if not columns:
        chosen = [_find(source, name) for name in source.names if name]
        for k in (k for k, name in enumerate(source.names) if not name):
            if source.first_filled(k) is not None:
                notes.append(f"left out column {k + 1}, which has no name")
    left_out = {*_find_all(source, exclude), *taken}
    return [k for k in chosen if k not in left_out], notes


def _column(source: Source, k: int, numbers: Array | None, is_feature: bool) -> _Column:
    """Numbers if any cell is one, and categories if none is or if `numbers` were not wanted."""
    if numbers is not None and np.isfinite(numbers).all():
        return _Column(numbers)
    texts = source.texts(k)

    def refuse(row: int, problem: str) -> InputError:
        name = source.names[k]
        mend = (
            f"--exclude {name!r}, or --category {name!r}" if is_feature else f"--category {name!r}"
        )
        return InputError(
            f"{source.place(row)}, column {name!r}: {texts[row]!r:.60} {problem}; "
            f"mend the file, or give {mend} to take the cells as they are for categories"
        )

    if numbers is not None and np.isfinite(numbers).any():
        for row in np.flatnonzero(~np.isfinite(numbers)).tolist():
            if texts[row].lower() not in _NO_NUMBER:
                raise refuse(row, "is not a number, unlike other cells of its column")
        return _Column(numbers)

    levels = sorted(set(texts) - {""}, key=lambda level: (plain(level), level))
    if numbers is not None:
        for level, problem in _doubts(levels, texts):
            raise refuse(texts.index(level), problem)
    positions = {level: float(position) for position, level in enumerate(levels)} | {"": np.nan}
    return _Column(np.array([positions[text] for text in texts]), levels)


def _doubts(levels: list[str], texts: list[str]) -> Iterator[tuple[str, str]]:
    """Signs that a column of text was not meant as categories, each with the text that shows it."""
    if 2 * sum(bool(_QUANTITY.fullmatch(level)) for level in levels) > len(levels):
        yield (
            next(filter(_QUANTITY.fullmatch, levels)),
            "looks like a quantity, but is not a plain number",
        )
    if plain(texts[-1]) in _TOTALS and texts.count(texts[-1]) == 1:
        yield texts[-1], "looks like a row of totals"
    if len(levels) > max(5, len(texts) / 2):
        yield levels[0], f"is one of {len(levels):,} different texts in {len(texts):,} rows"
    for one, other in pairwise(levels):
        if plain(one) == plain(other):
            rare, usual = sorted((one, other), key=texts.count)
            yield rare, f"differs from {usual!r} only in case or spacing"


def _complete_rows(
    source: Source, table: dict[int, _Column], drop: bool, notes: list[str]
) -> Array:
    is_missing = np.array([np.isnan(column.values) for column in table.values()])
    is_incomplete = np.asarray(is_missing.any(axis=0))
    if is_incomplete.any():
        row, count = (
            int(is_incomplete.argmax()),
            f"{is_incomplete.sum():,} of {len(is_incomplete):,}",
        )
        name = source.names[list(table)[is_missing[:, row].argmax()]]
        place = f"{source.place(row)}, column {name!r}"
        for k, is_blank in zip(table, is_missing, strict=True):
            if is_blank.all():
                raise InputError(
                    f"{source.path}: column {source.names[k]!r} is empty; --exclude it"
                )
        if not drop:
            raise InputError(
                f"{place}: the value is missing; --drop-incomplete leaves out such rows ({count})"
            )
        notes.append(f"left out {count} rows for a missing value, first at {place}")
    if is_incomplete.all():
        raise InputError(f"{source.path} has no complete row under its header")
    return np.flatnonzero(~is_incomplete)


def _labels(column: _Column, rows: Array) -> Array:
    values = column.values[rows]
    if column.levels:
        return np.array(column.levels)[values.astype(int)]
    is_whole = np.all((values == np.round(values)) & (np.abs(values) < 2**53))
    return values.astype(int) if is_whole else values


def _joined(blocks: list[Matrix]) -> Matrix:
    """Side by side; sparse only if that saves most of the entries."""
    if sum(block.shape[1] for block in blocks) > 5 * len(blocks) + 20:
        return sparse.hstack(list(map(sparse.csr_array, blocks)), format="csr")
    return np.vstack([(b.toarray() if sparse.issparse(b) else b).T for b in blocks]).T
