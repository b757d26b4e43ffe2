"""From paths to documents: folders, notebooks, standard input and `\\input`."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from derive.documents.formulas import Directive, Formula, Include, Scanner
from derive.documents.settings import Settings
from derive.errors import InputError

SUFFIXES = (".md", ".markdown", ".qmd", ".rmd", ".txt", ".tex", ".ipynb")
MAX_BYTES = 200 * 2**20
MAX_INCLUDES = 1000
MAX_INCLUDE_DEPTH = 30
_NOT_SEARCHED = {"node_modules", "site-packages", "__pycache__"}
_TEX = re.compile(r"^\s*\\(documentclass|begin\{document\}|(sub)*section|chapter)\b", re.MULTILINE)
_STRIPPED = re.compile(r"(?<![\\A-Za-z])(frac\{|sum_|begin\{)")


@dataclass
class Document:
    """A file's formulas in reading order, those of the files that it includes among them."""

    name: str
    formulas: list[Formula] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    included: list[Path] = field(default_factory=list)
    ending: str = ""  # the prose after the last formula


def read_documents(paths: Iterable[str], settings: Settings) -> list[Document]:
    """A file that another one includes is read there, where its macros are known."""
    names = {Path(name).resolve(): name for path in paths for name in _files(path, settings)}
    documents = {path: _Reader(name, settings).read() for path, name in names.items()}
    for path in list(documents):
        for part in documents[path].included if path in documents else ():
            documents.pop(part, None)
    return list(documents.values())


def _files(path: str, settings: Settings) -> Iterator[str]:
    if path == "-" or not Path(path).is_dir():
        yield from [path] * (path == "-" or not settings.excludes(Path(path)))
        return
    for folder, folders, files in os.walk(path):
        folders[:] = sorted(f for f in folders if f[0] != "." and f not in _NOT_SEARCHED)
        for file in (Path(folder, name) for name in sorted(files)):
            if file.suffix.lower() in SUFFIXES and file.is_file() and not settings.excludes(file):
                yield str(file)


def _text(name: str) -> str:
    if name != "-" and Path(name).stat().st_size > MAX_BYTES:
        raise InputError(f"larger than the limit of {MAX_BYTES // 2**20} MiB")
    data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    if b"\0" in data or data.startswith(b"%PDF"):
        raise InputError("not a text file in UTF-8")
    return data.decode("utf-8-sig", errors="replace")


def _cells(text: str) -> Iterator[tuple[int, str]]:
    """A notebook's Markdown cells, numbered among all of its cells."""
    try:
        for number, cell in enumerate(json.loads(text)["cells"], 1):
            if cell["cell_type"] == "markdown":
                yield number, "".join(cell["source"])
    except json.JSONDecodeError as error:
        raise InputError(f"not a notebook: {error}") from None
    except (KeyError, TypeError, RecursionError):
        raise InputError("not a notebook: it needs cells, each with a type and a source") from None


class _Reader:
    def __init__(self, name: str, settings: Settings) -> None:
        self.document, self.settings = Document(name), settings
        self.scanner = Scanner(dict(settings.macros))
        self.waiting: list[Directive] = []  # for the next formula

    def read(self) -> Document:
        self._read(self.document.name, ())
        formulas, self.document.ending = self.document.formulas, self.scanner.ending
        damaged = [f for f in formulas if _STRIPPED.search(f.text) and "\\" not in f.text]
        if len(damaged) > sum("\\" in formula.text for formula in formulas):
            formulas[:] = (replace(f, is_stripped="\\" not in f.text) for f in formulas)
        return self.document

    def _read(self, name: str, trail: tuple[Path, ...]) -> None:
        suffix, trail = Path(name).suffix.lower(), (*trail, Path(name).resolve())
        try:
            text = _text(name)
            if suffix == ".ipynb" or (name == "-" and re.match(r'\s*\{\s*"', text)):
                for number, source in _cells(text):
                    self._scan(source, "markdown", name, number, trail)
            else:
                is_tex = suffix in (".tex", ".sty") or (name == "-" and bool(_TEX.search(text)))
                syntax = "tex" if is_tex else "text" if suffix == ".txt" else "markdown"
                self._scan(text, syntax, name, None, trail)
        except OSError as error:
            self.document.problems.append(f"{name}: {error.strerror}")
        except InputError as error:
            self.document.problems.append(f"{name}: {error}")

    def _scan(
        self, text: str, syntax: str, name: str, cell: int | None, trail: tuple[Path, ...]
    ) -> None:
        formulas, last_line = self.document.formulas, 0
        for found in self.scanner.scan(re.sub(r"\r\n?", "\n", text), syntax):
            match found:
                case Include():
                    self._include(found, name, trail)
                case Directive() if found.line == last_line:
                    formulas[-1] = replace(
                        formulas[-1], directives=(*formulas[-1].directives, found)
                    )
                case Directive():
                    self.waiting.append(found)
                case Formula() if not name.endswith(".sty"):
                    directives, self.waiting = (*self.waiting, *found.directives), []
                    formulas.append(replace(found, file=name, cell=cell, directives=directives))
                    last_line = found.line_at(len(found.text))

    def _include(self, include: Include, name: str, trail: tuple[Path, ...]) -> None:
        suffix = ".sty" if include.is_package else ".tex"
        relative = include.path.removesuffix(suffix) + suffix
        folders = (Path(self.document.name).parent, Path(name).parent)
        path = next((p for folder in folders if (p := folder / relative).is_file()), None)
        if path is None:  # LaTeX finds it elsewhere, or it is a picture
            return
        included = self.document.included
        if path.resolve() in trail:
            problem = f"{relative} includes itself"
        elif len(included) >= MAX_INCLUDES or len(trail) > MAX_INCLUDE_DEPTH:
            problem = f"past the limit of {MAX_INCLUDES:,} files, {MAX_INCLUDE_DEPTH} deep"
        else:
            if path.resolve() not in included and not self.settings.excludes(path):
                included.append(path.resolve())
                self._read(str(path), trail)
            return
        self.document.problems.append(f"{name}:{include.line}: {problem}")
