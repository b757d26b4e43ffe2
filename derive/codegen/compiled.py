"""`compile`, and the object that it returns."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from derive.codegen import backends
from derive.codegen.accuracy import POOR, Accuracy, measure
from derive.codegen.backends.python import identifier, safe_names, typeset
from derive.codegen.problems import names_a_loss, read_problem
from derive.codegen.program import OUTPUTS, Problem
from derive.codegen.search import build
from derive.codegen.stamps import fresh_problem, header, read_stamp, remake_command
from derive.errors import InputError


def compile(
    target: str,
    args: Sequence[str] | None = None,
    wrt: str | None = None,
    where: str | Iterable[str] = (),
    backend: str = "numpy",
) -> "Compiled":
    """Accurate code for the value, gradient and Hessian of an elementwise formula.

    `target` is a formula, the name of a library loss, or `FILE.py:NAME`. `args` gives the order of
    the arguments, `wrt` the one to differentiate by, and `where` their conditions.
    """
    where = [where] if isinstance(where, str) else list(where)
    writer = backends.load(backend)
    problem = read_problem(target, args, wrt, where)
    request: dict[str, Any] = {"target": target}
    if not names_a_loss(target):
        request |= {"args": problem.args, "wrt": problem.wrt, "where": where}
    try:
        code = writer.write([build(problem, precision) for precision in writer.PRECISIONS])
    except RecursionError:
        raise InputError("the formula's derivatives are nested too deeply to compile") from None
    return Compiled(problem, backend, request, code)


def from_file(target: str) -> "Compiled":
    """The loss in `FILE.py[:NAME]`: a derivation is compiled, and generated code is loaded."""
    from derive.derivation.loading import split_target, unknown

    path, name = split_target(target)
    file = Path(path)
    if not (file.is_file() and (stamp := read_stamp(file))):
        return compile(target)
    try:
        problem = fresh_problem(file)
    except InputError as error:
        raise InputError(f"cannot tell whether {file} is up to date: {error}") from None
    if not problem:
        raise InputError(f"{file} is out of date: run {remake_command(file)}")
    if name and name != identifier(problem):
        raise unknown("loss", name, [identifier(problem)])
    return Compiled(problem, stamp["backend"], stamp, file.read_text("utf-8"))


class Compiled:
    """A generated module, loaded. It has the functions and attributes of that module's object."""

    def __init__(self, problem: Problem, backend: str, request: dict[str, Any], code: str) -> None:
        self.problem, self.backend, self._request, self._code = problem, backend, request, code
        module: dict[str, Any] = {"__name__": "generated"}
        exec(code, module)  # our own text: a user's names are in it only as identifiers and strings
        self._object = module[identifier(problem)]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._object, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *dir(self._object)})

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self._object(*args, **keywords)

    def __reduce__(self) -> tuple[Any, ...]:
        return Compiled, (self.problem, self.backend, self._request, self._code)

    def __repr__(self) -> str:
        return f"<compiled for {self.backend}: {self.problem.formula}>"

    def _repr_markdown_(self) -> str:
        rows = (
            f"| {w.output}, {w.dtype} | {w.ulps:.3g}{' (poor)' * (w.ulps > POOR)} | `{w.place}` |"
            for w in self.accuracy.outputs
        )
        heading = f"| {self.backend} | Worst error, ULP | At |\n|---|---|---|"
        return f"{typeset(self.problem)}\n\n{heading}\n" + "\n".join(rows)

    @cached_property
    def accuracy(self) -> Accuracy:
        """Measured on first use."""
        writer = backends.load(self.backend)
        functions = [writer.caller(self._positional(output)) for output in OUTPUTS]
        dtypes = dict.fromkeys(precision.dtype for precision in writer.PRECISIONS)
        return Accuracy(
            tuple(w for dtype in dtypes for w in measure(self.problem, functions, dtype))
        )

    @cached_property
    def source(self) -> str:
        """A module that stands alone."""
        return header(self.problem, self.backend, self._request, str(self.accuracy)) + self._code

    def _positional(self, output: str) -> Callable[..., Any]:
        names, count = list(safe_names(self.problem.variables).values()), len(self.problem.args)

        def function(*inputs: Any) -> Any:
            keywords = dict(zip(names[count:], inputs[count:], strict=True))
            return getattr(self._object, output)(*inputs[:count], **keywords)

        return function
