"""Load a CSV, TSV or Parquet file into DuckDB, with no cell interpreted and no row lost.

DuckDB's own guesses can skip rows, or split `1,5;2,5` at the commas. The target's name makes
guessing needless: the header is the line that holds it, and that line shows the separator.
"""

import csv
import glob
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from unicodedata import normalize

import duckdb
import numpy as np

from derive.errors import InputError
from derive.fitting.design import Array
from derive.fitting.inputs import suggestion

_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 100
_SPACES = " \t\r\n\xa0\u202f"


@dataclass(frozen=True)
class Source:
    """A DuckDB table `cells` with the columns c0, c1, ..., in the file's order."""

    database: duckdb.DuckDBPyConnection
    path: Path
    names: list[str]
    separator: str | None = None
    header_line: int = 0

    def select(self, expressions: Iterable[str], limit: int | None = None) -> list[Array]:
        named = ", ".join(f"{sql} AS e{k}" for k, sql in enumerate(expressions))
        if not named:
            return []
        arrays = self.database.sql(f"SELECT {named} FROM cells LIMIT {limit or 'ALL'}").fetchnumpy()
        return list(map(np.asarray, arrays.values()))

    def texts(self, column: int) -> list[str]:
        return self.select([f"nfc_normalize({text_of(column)})"])[0].tolist()

    def first_filled(self, column: int) -> int | None:
        (is_filled,) = self.select([f"{text_of(column)} <> ''"])
        return int(is_filled.argmax()) if is_filled.any() else None

    def place(self, row: int) -> str:
        """Where a user finds the table's `row`."""
        if self.separator is None:
            return f"{self.path}, row {row + 1}"
        records = _records(self.path, self.separator)
        lines = (line for line, cells in records if line > self.header_line and any(cells))
        return f"{self.path}, line {next(islice(lines, row, None), '?')}"


def open_source(path: Path, target: str) -> Source:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    database = duckdb.connect(config={"temp_directory": "", "autoinstall_known_extensions": False})
    database.execute("SET enable_progress_bar = false")
    file = f"{quoted(glob.escape(str(path.absolute())))}, hive_partitioning = false"
    try:
        if path.suffix.lower() in (".parquet", ".pq"):
            return _open_parquet(database, path, file)
        return _open_text(database, path, file, target)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8', or Parquet") from None
    except duckdb.Error as error:
        cause = re.split(r"\n\s*(?:\n|Possible)", str(error))[0].replace("\n", "; ")
        raise InputError(f"{path} cannot be read: {cause:.500}") from None


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def text_of(column: int) -> str:
    """SQL for a cell as text, without the spaces around it."""
    return f"trim(coalesce(c{column}::VARCHAR, ''), '{_SPACES}')"


def _open_parquet(database: duckdb.DuckDBPyConnection, path: Path, file: str) -> Source:
    names = database.sql(f"FROM read_parquet({file})").columns
    aliases = ", ".join(f"c{k}" for k in range(len(names)))
    database.execute(f"CREATE VIEW cells AS FROM read_parquet({file}) AS renamed({aliases})")
    return Source(database, path, names)


def _open_text(database: duckdb.DuckDBPyConnection, path: Path, file: str, target: str) -> Source:
    separator, line, names = _header(path, target)
    spare = len(names)  # one column more than the header has, to catch rows that are too long
    types = ", ".join(f"c{k}: 'VARCHAR'" for k in range(spare + 1))
    options = (
        f"auto_detect = false, header = false, skip = {_records_up_to(path, separator, line)}, "
        f"delim = '{separator}', quote = '\"', escape = '\"', columns = {{{types}}}, "
        "null_padding = true"
    )
    is_empty = " AND ".join(f"{text_of(k)} = ''" for k in range(spare + 1))

    def load(manner: str) -> None:
        rows = f"read_csv({file}, {options}, {manner}) WHERE NOT ({is_empty})"
        database.execute(f"CREATE TABLE cells AS FROM {rows}")

    try:
        load("parallel = true")
    except duckdb.Error:
        # Mixed line ends, or one inside quotes, need a lenient reading. It must lose no row.
        load("parallel = false, strict_mode = false")
        records = _records(path, separator, strict=True)
        expected = sum(start > line and any(cells) for start, cells in records)
        if database.sql("SELECT count(*) FROM cells").fetchall() != [(expected,)]:
            raise
    source = Source(database, path, names, separator, line)
    if (row := source.first_filled(spare)) is not None:
        raise InputError(f"{source.place(row)}: more cells than the header's {len(names)}")
    return source


def _header(path: Path, target: str) -> tuple[str, int, list[str]]:
    """The separator, the line number and the names: of the widest line that names the target."""
    candidates = [
        (separator, line, cells)
        for separator in _SEPARATORS
        for line, cells in islice(_records(path, separator), _MOST_TITLE_LINES)
        if sum(map(bool, cells)) > 1
    ]
    if not candidates:
        raise InputError(f"{path} has no columns split by commas, semicolons, tabs or bars")
    headers = [entry for entry in candidates if plain(target) in map(plain, entry[2])]
    if not headers:
        names = max(candidates, key=lambda entry: len(entry[2]) - entry[2].count(""))[2]
        raise InputError(f"{path} has no column {target!r}; {suggestion(target, names)}")
    return max(headers, key=lambda entry: len(entry[2]))


def plain(name: str) -> str:
    """A name without the case and spacing that people vary."""
    return " ".join(normalize("NFKD", name).casefold().split())


def _records_up_to(path: Path, separator: str, line: int) -> int:
    starts = (start for start, _ in _records(path, separator))
    return next(count for count, start in enumerate(starts, 1) if start == line)


def _records(path: Path, separator: str, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """The number of each record's first line, and its cells."""
    with path.open(encoding="utf-8-sig", newline="") as text:
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=strict)
        line = 1
        try:
            for cells in reader:
                yield line, [cell.strip(_SPACES) for cell in cells]
                line = reader.line_num + 1
        except csv.Error as error:
            if strict:
                raise InputError(
                    f"{path}, line {line}: a quote is out of place ({error})"
                ) from None
