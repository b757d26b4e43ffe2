"""The `[tool.derive]` table of the nearest pyproject.toml."""

import tomllib
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from derive.errors import InputError
from derive.language.latex.macros import Macro, macro


@dataclass(frozen=True)
class Settings:
    root: Path = field(default_factory=Path.cwd)
    exclude: tuple[str, ...] = ()
    macros: dict[str, Macro] = field(default_factory=dict)

    def excludes(self, path: Path) -> bool:
        """A pattern matches a path from the project's root, or any one name along it."""
        if not (absolute := path.resolve()).is_relative_to(self.root):
            return False
        inside = absolute.relative_to(self.root)
        spellings = [*inside.parts, *(part.as_posix() for part in (inside, *inside.parents))]
        return any(fnmatch(s, pattern.rstrip("/")) for s in spellings for pattern in self.exclude)


def read_settings(folder: Path) -> Settings:
    folder = folder.resolve()
    candidates = (parent / "pyproject.toml" for parent in (folder, *folder.parents))
    if not (file := next(filter(Path.is_file, candidates), None)):
        return Settings(folder)
    try:
        table = tomllib.loads(file.read_text("utf-8-sig")).get("tool", {}).get("derive", {})
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{file}: {error}") from None
    if isinstance(table, dict) and table.keys() <= {"exclude", "macros"}:
        exclude, macros = table.get("exclude", []), table.get("macros", {})
        are_tables = isinstance(exclude, list) and isinstance(macros, dict)
        if are_tables and all(isinstance(text, str) for text in (*exclude, *macros.values())):
            named = {"\\" + name.lstrip("\\"): macro(body) for name, body in macros.items()}
            return Settings(file.parent, tuple(exclude), named)
    wanted = "`exclude`, a list of patterns, and `macros`, a table of LaTeX texts"
    raise InputError(f"{file}: [tool.derive] takes only {wanted}")
