"""Find derivations in the library or in a user's files, which are Python and are run."""

import ast
import runpy
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from derive.derivation.derivation import Derivation, made
from derive.derivation.export import Loss
from derive.errors import InputError, nearest

_PACKAGE = Path(__file__).resolve().parents[1]
# Inside an installed package, and beside it in a checkout.
_LIBRARY = (_PACKAGE if (_PACKAGE / "derivations").is_dir() else _PACKAGE.parent) / "derivations"
_running: ContextVar[tuple[Path, ...]] = ContextVar("running", default=())
# Within one call of `load`, a file runs once however often it is cited.
_loaded: ContextVar[dict[Path, list[Derivation]]] = ContextVar("loaded")


def library() -> dict[str, str]:
    """The title of each derivation in the library, read without running any."""
    return {name: _title(path) for name, path in _library_files().items()}


def load(*targets: str) -> list[Derivation]:
    """Each target is "all", a name from the library, FILE.py, FILE.py:NAME or a folder."""
    token = _loaded.set(_loaded.get({}))
    try:
        return list(dict.fromkeys(found for target in targets for found in _load(str(target))))
    finally:
        _loaded.reset(token)


def load_loss(target: str) -> Loss:
    """The target is the name of a loss in the library, FILE.py:NAME, or FILE.py with one loss."""
    file, name = split_target(target)
    found = _from_file(file) if file else [_from_library(_exporter(name))]
    losses = {key: loss for derivation in found for key, loss in derivation.losses.items()}
    if not losses:
        raise InputError(f"{file} exports no loss; see export() in the docs on derivations")
    if not name and len(losses) > 1:
        raise InputError(f"{file} exports {', '.join(losses)}: choose one, as in {file}:NAME")
    if name and name not in losses:
        raise unknown("loss", name, losses)
    return losses[name or next(iter(losses))]


def loss_names() -> list[str]:
    """The losses that the library exports, read without running it."""
    return sorted(name for path in _library_files().values() for name in _exports(path))


def split_target(target: str) -> tuple[str, str]:
    """The file and the name in "FILE.py:NAME"; either may be missing."""
    file, _, name = target.rpartition(":")
    if file.endswith(".py"):
        return file, name
    return (target, "") if target.endswith(".py") else ("", target)


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    names = sorted(known)
    meant = nearest(name, names)
    hint = f"did you mean {meant!r}?" if meant else f"there are: {', '.join(names) or 'none'}"
    return InputError(f"no {kind} is named {name!r}; {hint}")


def _load(target: str) -> list[Derivation]:
    file, name = split_target(target)
    if file:
        found = _from_file(file)
        chosen = [d for d in found if not name or name == d.name or name in d.losses]
        if not chosen:
            raise unknown(f"derivation in {file}", name, (d.name for d in found))
        return chosen
    if name == "all":
        return [_from_library(topic) for topic in _library_files()]
    if name in _library_files():
        return [_from_library(name)]
    if name and Path(name).is_dir():
        return _from_folder(Path(name))
    if name in loss_names():
        return [_from_library(_exporter(name))]
    if Path(name).is_file():
        raise InputError(f"{name} is not a Python file; for a document, use 'derive check'")
    raise unknown("derivation or folder", name, _library_files())


def _library_files() -> dict[str, Path]:
    """In the reading order of contents.txt, and then the rest by name."""
    files = {path.stem: path for path in sorted(_LIBRARY.glob("[!_]*.py"))}
    first = (_LIBRARY / "contents.txt").read_text(encoding="utf-8").split()
    return {name: files[name] for name in (*first, *files)}


def _calls(path: Path, function: str) -> Iterator[ast.Call]:
    for statement in ast.parse(path.read_bytes()).body:
        call = getattr(statement, "value", None)
        if isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] == function:
            yield call


def _title(path: Path) -> str:
    return ast.literal_eval(next(_calls(path, "Derivation")).args[0])


@cache
def _exports(path: Path) -> list[str]:
    keywords = (keyword for call in _calls(path, "export") for keyword in call.keywords)
    return [ast.literal_eval(keyword.value) for keyword in keywords if keyword.arg == "name"]


def _exporter(loss: str) -> str:
    topics = _library_files()
    for topic in sorted(topics, key=lambda topic: topic != loss):
        if loss in _exports(topics[topic]):
            return topic
    raise unknown("loss", loss, loss_names())


@cache
def _from_library(name: str) -> Derivation:
    (derivation,) = _run(str(_library_files()[name]))
    return derivation


def _from_folder(folder: Path) -> list[Derivation]:
    """A file that never names `Derivation` is not run: it may be any script."""
    found = []
    for path in sorted(folder.rglob("*.py")):
        above = [folder / parent for parent in path.relative_to(folder).parents[:-1]]
        foreign = any(p.name.startswith(".") or (p / "pyvenv.cfg").exists() for p in above)
        if not foreign and b"Derivation" in path.read_bytes():
            found += _run(str(path))
    if not found:
        raise InputError(f"no file in {folder} makes a Derivation")
    return found


def _from_file(file: str) -> list[Derivation]:
    if not Path(file).is_file():
        raise InputError(f"{file}: no such file")
    if found := _run(file):
        return found
    raise InputError(f"{file} makes no Derivation; 'derive new' writes a file to start from")


def _run(file: str) -> list[Derivation]:
    path, loaded = Path(file).resolve(), _loaded.get({})
    if path in loaded:
        return loaded[path]
    with _as_script(path) as collected:
        try:
            variables = runpy.run_path(file)
        except (Exception, SystemExit) as error:
            raise InputError(_explained(error, file)) from error
    names = {id(value): name for name, value in variables.items()}
    loaded[path] = own = [d for d in collected if d.file == file or not _is_imported(d)]
    for number, derivation in enumerate(own, 1):
        stem = Path(file).stem
        derivation.name = stem if len(own) == 1 else names.get(id(derivation), f"{stem}_{number}")
    return own


def _is_imported(derivation: Derivation) -> bool:
    """Whether it is the work of a neighbouring module, which was imported only to be cited."""
    module = sys.modules.get(Path(derivation.file).stem)
    return any(value is derivation for value in getattr(module, "__dict__", {}).values())


@contextmanager
def _as_script(path: Path) -> Iterator[list[Derivation]]:
    """Let a file import its neighbours, and keep what it prints out of the report."""
    if path in _running.get():
        trail = " cites ".join(p.name for p in (*_running.get(), path))
        raise InputError(f"circular citations: {trail}")
    collected: list[Derivation] = []
    collecting, running = made.set(collected), _running.set((*_running.get(), path))
    search_path = sys.path[:]
    sys.path.insert(0, str(path.parent))
    try:
        with redirect_stdout(sys.stderr):
            yield collected
    finally:
        sys.path[:] = search_path
        made.reset(collecting)
        _running.reset(running)


def _explained(error: BaseException, file: str) -> str:
    if isinstance(error, SyntaxError) and error.filename == file:
        return f"{file}:{error.lineno}: SyntaxError: {error.msg}"
    lines = [
        frame.lineno
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename == file
    ]
    place = f"{file}:{lines[-1]}" if lines else file
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return f"{place}: {kind}{error}"
