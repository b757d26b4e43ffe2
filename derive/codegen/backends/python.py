"""Write the parts of a module that are the same Python for every back end."""

import ast
import builtins
import keyword
import re
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import count

from derive.codegen.operations import OPERATIONS, nodes
from derive.codegen.program import Problem, Program
from derive.language.expression import RELATIONS, App, Expr, Num, Var
from derive.language.latex.printer import to_latex

WIDTH, LONGEST_PHRASE = 100, 60
_COMPARISON, _OR, _AND, _SUM, _PRODUCT, _SIGNED, _POWER, _ATOM = range(8)
_LEVELS = {"or": _OR, "and": _AND, "+": _SUM, "*": _PRODUCT, "/": _PRODUCT}
_RESERVED = {"self", "out", "np", "scipy", "math", "numba", "jax", "jnp", "torch", "Array"}


def safe_names(names: Sequence[str]) -> dict[str, str]:
    """A Python name for each variable: its own, unless that is taken, as `lambda` is."""
    chosen: dict[str, str] = {}
    for name in names:
        new = re.sub(r"\W", "_", name).lstrip("_") or "x"
        while (
            keyword.iskeyword(new)
            or new in {*_RESERVED, *chosen.values()}
            or (new != name and new in names)
        ):
            new += "_"
        chosen[name] = new
    return chosen


def identifier(problem: Problem) -> str:
    """The name of the callable object in a generated module."""
    name = problem.name
    taken = keyword.iskeyword(name) or name in _RESERVED or hasattr(builtins, name)
    is_bare = name == str(problem.formula)
    return name if name.isidentifier() and not (taken or is_bare or name[0] == "_") else "formula"


class Writer:
    """Writes trees of operations as statements, with each shared part computed once.

    `spellings` replaces the NumPy spelling of a head by a function's name, or by a pattern such
    as "torch.clamp({0}, min={1})".
    """

    def __init__(self, problem: Problem, spellings: Mapping[str, str] | None = None) -> None:
        self.names = safe_names(problem.variables)
        self.spellings = spellings or {}
        self._tables: dict[Expr, str] = {}

    def body(self, results: Sequence[Expr]) -> tuple[list[str], list[str]]:
        """Assignments, and then an expression for each result."""
        order = list(nodes(results))
        uses = Counter([*results, *(child for node in order for child in node.children)])
        spare = (f"t{k}" for k in count(1) if f"t{k}" not in self.names.values())
        lines: list[str] = []
        texts: dict[Expr, tuple[str, int]] = {}

        def name(node: Expr) -> None:
            if isinstance(node, App) and node.args and not texts[node][0].isidentifier():
                lines.append(f"{(new := next(spare))} = {texts[node][0]}")
                texts[node] = new, _ATOM

        for node in order:
            parts = [p for c in node.children for p in (c.children if _is_list(c) else [c])]
            for part in sorted(parts, key=lambda part: -len(texts[part][0])):
                if len(self._phrase(node, texts)[0]) > LONGEST_PHRASE and len(texts[part][0]) > 8:
                    name(part)
                    texts |= {c: self._phrase(c, texts) for c in node.children if _is_list(c)}
            texts[node] = self._phrase(node, texts)
            if uses[node] > 1 and not _is_list(node):
                name(node)
        for result in results:
            if sum(len(texts[other][0]) + 2 for other in results) > WIDTH - 15:
                name(result)
        return lines, [texts[result][0] for result in results]

    def function(self, name: str, inputs: Sequence[str], results: Sequence[Expr], kind: str) -> str:
        """A function whose arguments are of type `kind`; it returns a tuple of several results."""
        lines, returned = self.body(results)
        arguments = ", ".join(f"{self.names[variable]}: {kind}" for variable in inputs)
        result = "Any" if len(results) == 1 else "tuple[Any, ...]"
        body = [*lines, f"return {', '.join(returned)}"]
        return f"def {name}({arguments}) -> {result}:\n" + indent("\n".join(body))

    def tables(self) -> list[str]:
        """The definitions of the lists of coefficients that were used so far."""
        return [
            f"{name} = (\n{indent(textwrap.fill(numbers, WIDTH - 4))}\n)  # fmt: skip"
            for table, name in self._tables.items()
            for numbers in [" ".join(f"{_literal(c)}," for c in table.children)]
        ]

    def _phrase(self, node: Expr, texts: Mapping[Expr, tuple[str, int]]) -> tuple[str, int]:
        def within(part: Expr, level: int) -> str:
            text, own = texts[part]
            return text if own >= level else f"({text})"

        if isinstance(node, Var):
            return self.names[node.name], _ATOM
        if isinstance(node, Num):
            return _literal(node), _SIGNED if node.value < 0 else _ATOM
        assert isinstance(node, App)
        head, args = node.head, node.args
        parts = [texts[arg][0] for arg in args]
        if head in ("polynomial", "fraction"):
            parts[1] = self._tables.setdefault(args[1], f"_SERIES_{len(self._tables) + 1}")
        elif head == "scaled":
            parts[2] = parts[2].replace(".0", "")
        elif head == "polygamma":
            parts[0] = parts[0].removesuffix(".0")
        spelling = self.spellings.get(head, OPERATIONS[head].spelling)
        if "{" in spelling:
            return spelling.format(*parts), _ATOM
        if head == "list":
            return f"({', '.join(parts)}{',' * (len(parts) == 1)})", _ATOM
        if spelling[0].isalpha() or spelling[0] == "_":
            return (f"{spelling}({', '.join(parts)})" if args else spelling), _ATOM
        if head == "neg":
            return f"-{within(args[0], _POWER)}", _SIGNED
        if head == "**":
            return (
                f"{within(args[0], _ATOM)} ** {within(args[1], _ATOM).removesuffix('.0')}",
                _POWER,
            )
        level = _COMPARISON if head in RELATIONS else _LEVELS[head]
        text = within(args[0], max(level, _OR))
        for arg in args[1:]:
            if head == "+" and texts[arg][1] == _SIGNED:
                negated = arg.children[0] if arg.children else None
                text += f" - {within(negated, _PRODUCT) if negated else texts[arg][0][1:]}"
            else:
                text += f" {spelling} {within(arg, level + 1)}"
        return text, level


def _is_list(node: Expr) -> bool:
    return isinstance(node, App) and node.head == "list"


def _literal(node: Expr) -> str:
    assert isinstance(node, Num)
    return repr(float(node.value))


def indent(text: str) -> str:
    return textwrap.indent(text, "    ")


def quoted(text: str) -> str:
    """A string literal, in brackets over several lines if it is long."""
    parts = textwrap.wrap(text, WIDTH - 20, drop_whitespace=False) or [""]
    literals = ['"' + repr(part + "'\"")[1:-4].replace('"', '\\"') + '"' for part in parts]
    return literals[0] if len(parts) == 1 else "(\n" + indent("\n".join(literals)) + "\n)"


def attributes(program: Program) -> list[str]:
    """The class attributes by which a loss describes itself to the fitter."""
    problem = program.problem
    names = safe_names(problem.variables)
    bounds = ", ".join(map(repr, program.label_bounds)).replace("inf", "math.inf")
    defaults = {names[name]: value for name, value in problem.parameters.items()}
    return [
        f"name = {quoted(problem.name)}",
        f"formula = {quoted(str(problem.formula))}",
        f"args = {tuple(names[name] for name in problem.args)!r}".replace("'", '"'),
        f'wrt = "{names[problem.wrt]}"',
        f"parameters: ClassVar[dict[str, float]] = {defaults!r}".replace("'", '"'),
        f"labels = {problem.choices.get(problem.args[0])!r}",
        f"label_bounds = ({bounds})",
        f"likelihood = {problem.likelihood}",
        f"dispersion = {problem.dispersion}",
        f"kinked = {program.kinked}",
    ]


def typeset(problem: Problem) -> str:
    """The formula as a notebook shows it."""
    where = r",\ ".join(map(to_latex, problem.domain.conditions))
    return f"$${to_latex(problem.formula)}" + (
        rf" \qquad \text{{where }} {where}$$" if where else "$$"
    )


def complaint(problem: Problem, requirement: Expr) -> str:
    """The error for a broken requirement, with `{}` where the values go."""
    who = problem.name if identifier(problem) == problem.name else "the formula"
    advice = (
        f". {problem.advice}" if problem.advice and problem.args[0] in requirement.names else ""
    )
    escaped = f"{who} needs {requirement}, but got \0{advice}".replace("{", "{{").replace("}", "}}")
    return escaped.replace("\0", "{}")


def assemble(parts: Iterable[str], runtimes: Sequence[str]) -> str:
    """A module of `parts`, with the imports and definitions of `runtimes` that they need.

    A runtime is a file in `derive.codegen.runtime`; an earlier one hides a later one's names.
    """
    own = "\n\n\n".join(parts)
    available: dict[str, str] = {}
    for runtime in reversed(runtimes):
        available.update(_definitions(runtime))
    texts: dict[str, str] = {}
    seen: set[str] = set()

    def include_what_is_used_in(source: str) -> None:
        used = {node.id for node in ast.walk(ast.parse(source)) if type(node) is ast.Name}
        for name in (name for name in available if name in used and name not in seen):
            seen.add(name)
            include_what_is_used_in(available[name])
            texts[name] = available[name]

    include_what_is_used_in(own)
    chosen = list(texts.values())
    imports = [text for text in chosen if text.startswith(("import ", "from "))]
    shared = "\n\n\n".join(text for text in chosen if text not in imports)
    return f"{_tidy_imports(imports)}\n\n{shared}\n\n\n{own}\n"


def _definitions(runtime: str) -> Iterator[tuple[str, str]]:
    source = files("derive.codegen.runtime").joinpath(f"{runtime}.py").read_text("utf-8")
    lines = source.splitlines()
    for node in ast.parse(source).body:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        text = "\n".join(lines[first - 1 : node.end_lineno])
        match node:
            case ast.ImportFrom(str(module)) if module.startswith("derive."):
                pass  # from another runtime, which supplies the definition itself
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                start = f"from {node.module} " if isinstance(node, ast.ImportFrom) else ""
                for alias in aliases:
                    yield alias.asname or alias.name, f"{start}import {ast.unparse(alias)}"
            case ast.FunctionDef(name) | ast.ClassDef(name):
                yield name, text
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                yield name, text
    yield from {"math": "import math", "ClassVar": "from typing import ClassVar"}.items()
    yield "ArrayLike", "from numpy.typing import ArrayLike"


def _tidy_imports(imports: list[str]) -> str:
    merged: dict[str, list[str]] = {}
    for line in sorted(imports, key=lambda line: (line.startswith("from"), line)):
        start, _, name = line.rpartition("import ")
        merged.setdefault(f"{start}import " if start else line, []).append(name if start else "")
    lines = [start + ", ".join(names) for start, names in merged.items()]
    standard = [line for line in lines if line.split()[1].split(".")[0] in sys.stdlib_module_names]
    return "\n".join([*standard, "", *(line for line in lines if line not in standard)])
