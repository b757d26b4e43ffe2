"""The NumPy back end: whole-array statements, run on one cache-sized block at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from derive.codegen.backends.python import (
    Writer,
    assemble,
    attributes,
    complaint,
    identifier,
    indent,
    quoted,
    typeset,
)
from derive.codegen.lowering import lower
from derive.codegen.program import Precision, Program, all_of
from derive.language.expression import Expr, Var, app

PRECISIONS = (Precision("float64"),)
FUSED = ("value", "gradient")


def write(programs: Sequence[Program]) -> str:
    (program,) = programs
    writer = Writer(program.problem, {"where": "_where"})
    return assemble([*plans(program, writer), interface(program, writer)], ["arrays", "numerics"])


def plans(program: Program, writer: Writer) -> list[str]:
    """Everything that leads up to `_VALUE` and the other plans."""
    functions = [*pieces(program, writer), *checks(program, writer)]
    return [*writer.tables(), *functions, "\n".join(_plans(program))]


def caller(function: Callable[..., Any]) -> Callable[..., Any]:
    return function


def pieces(program: Program, writer: Writer) -> Iterator[str]:
    """A function for each piece, such as `_value_1`, and one for the first two outputs at once."""
    for output, alternatives in program.outputs.items():
        for number, piece in enumerate(alternatives, 1):
            results = [piece.form, piece.guard]
            yield writer.function(f"_{output}_{number}", program.inputs(output), results, "Array")
    first = [program.outputs[output][0] for output in FUSED]
    results = [*(piece.form for piece in first), *(piece.guard for piece in first)]
    yield writer.function("_value_and_gradient_1", program.problem.variables, results, "Array")


def checks(program: Program, writer: Writer) -> Iterator[str]:
    """`_usual` and `_check`, and the same for the mean, which takes no label."""
    problem = program.problem
    for output, suffix in {"value": "", "mean": "_for_mean"}.items():
        if output not in program.outputs:
            continue
        inputs = program.inputs(output)
        required = [c for c in problem.requirements if c.names <= set(inputs)]
        yield writer.function(f"_usual{suffix}", inputs, [usual(program, output)], "Array")
        lines = [line for c in required for line in _requirement(program, writer, c)]
        arguments = ", ".join(f"{writer.names[name]}: Array" for name in inputs)
        yield f"def _check{suffix}({arguments}) -> None:\n" + indent("\n".join(lines) or "pass")


def usual(program: Program, output: str) -> Expr:
    """The test for inputs that are finite and allowed."""
    problem, inputs = program.problem, program.inputs(output)
    required = (lower(c) for c in problem.requirements if c.names <= set(inputs))
    return all_of(*required, *(app("finite", Var(x)) for x in inputs if x not in problem.choices))


def _requirement(program: Program, writer: Writer, requirement: Expr) -> list[str]:
    lines, (holds,) = writer.body([lower(requirement)])
    involved = ", ".join(f"{writer.names[n]}={writer.names[n]}" for n in sorted(requirement.names))
    message = quoted(complaint(program.problem, requirement))
    return [*lines, f"_message = {message}", f"_require({holds}, _message, {involved})"]


def _plans(program: Program) -> Iterator[str]:
    for output, alternatives in program.outputs.items():
        names = [f"_{output}_{number + 1}" for number in range(len(alternatives))]
        yield f"_{output.upper()}_PIECES = ({', '.join(names)}{',' * (len(names) == 1)})"
    for outputs in [*((output,) for output in program.outputs), FUSED]:
        name, suffix = "_and_".join(outputs), "_for_mean" * ("mean" in outputs)
        lists = ", ".join(f"_{output.upper()}_PIECES" for output in outputs)
        fields = f"_{name}_1, _usual{suffix}, _check{suffix}, ({lists}{',' * (len(outputs) == 1)})"
        yield f"_{name.upper()} = _Plan({fields}{', True' * program.oscillates})"


def interface(program: Program, writer: Writer, *, suffix: str = "", takes_out: bool = True) -> str:
    """The class and its one instance. Each method hands a plan such as `_VALUE` to `_run`."""
    problem, names = program.problem, writer.names

    def method(name: str, inputs: Sequence[str]) -> str:
        positional = [f"{names[v]}: ArrayLike" for v in inputs if v not in problem.parameters]
        keywords = [f"{names[v]}: ArrayLike = {x!r}" for v, x in problem.parameters.items()]
        values = ", ".join(names[v] for v in inputs) + "," * (len(inputs) == 1)
        result, out, pick = "Array", "(out,)", "[0]"
        if "_and_" in name:
            result, out, pick = "tuple[Array, ...]", "out or (None, None)", ""
        if takes_out:
            keywords.append(f"out: {result} | None = None")
        arguments = ", ".join(["self", *positional, *["*"] * bool(keywords), *keywords])
        signature = f"def {name}(\n    {arguments}\n) -> {result}:\n"
        last = f", {out}" * takes_out
        return signature + f"    return _run(_{name.upper()}{suffix}, ({values}){last}){pick}"

    methods = [method(output, program.inputs(output)) for output in program.outputs]
    methods.append(method("value_and_gradient", problem.variables))
    name = identifier(problem)
    members = [
        f'"""Elementwise functions; the derivatives are by {names[problem.wrt]}."""',
        "\n".join(attributes(program) + ["mean = None"] * (problem.mean is None)),
        *methods,
        "__call__ = value",
        f"def __repr__(self) -> str:\n{indent('return ' + quoted(f'<{name}: {problem.formula}>'))}",
        f"def _repr_markdown_(self) -> str:\n{indent('return ' + quoted(typeset(problem)))}",
    ]
    return "class _Compiled:\n" + indent("\n\n".join(members)) + f"\n\n\n{name} = _Compiled()"
