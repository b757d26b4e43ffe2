"""What the JAX and PyTorch back ends share: a program for each precision, and its slopes."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from derive.codegen.backends.numpy import checks, interface
from derive.codegen.backends.python import Writer, assemble, indent, quoted
from derive.codegen.program import OUTPUTS, Program

_SLOPES = dict(pairwise(OUTPUTS))


def write(programs: Sequence[Program], runtime: str) -> str:
    main = programs[0]
    writer = Writer(main.problem)
    pieces = [
        writer.function(name, program.inputs(output), [piece.form, piece.guard], "Array")
        for program in programs
        for output, alternatives in program.outputs.items()
        for name, piece in zip(_names(program, output), alternatives, strict=True)
    ]
    functions = [*pieces, *checks(main, writer)]
    chained = [_output(programs, output, writer) for output in reversed(list(main.outputs))]
    plans = "\n".join([*chained, "_VALUE_AND_GRADIENT = _VALUE + _GRADIENT"])
    parts = [*writer.tables(), *functions, plans, interface(main, writer, takes_out=False)]
    return assemble(parts, [runtime, "tensors", "arrays", "numerics"])


def _names(program: Program, output: str) -> list[str]:
    count = len(program.outputs[output])
    return [f"_{output}_{number + 1}_{program.precision.dtype}" for number in range(count)]


def _output(programs: Sequence[Program], output: str, writer: Writer) -> str:
    main, suffix = programs[0], "_for_mean" * (output == "mean")
    by_size = (
        f"{int(p.precision.dtype[-2:]) // 8}: ({', '.join(_names(p, output))},)," for p in programs
    )
    refusals = (f"{quoted(text)}," for text in _refusals(main, output, writer))
    fields = [
        "{\n" + indent("\n".join(by_size)) + "\n}",
        f"_usual{suffix}",
        f"_check{suffix}",
        "(\n" + indent("\n".join(refusals)) + "\n)",
        *([f"slope=_{_SLOPES[output].upper()}[0]"] if output in _SLOPES else []),
        *["oscillates=True"] * main.oscillates,
    ]
    return f"_{output.upper()} = (_function(_Output(\n" + indent(",\n".join(fields)) + ",\n)),)"


def _refusals(program: Program, output: str, writer: Writer) -> Iterator[str]:
    wrt = writer.names[program.problem.wrt]
    for name in (writer.names[variable] for variable in program.inputs(output)):
        if output not in _SLOPES:
            yield f"no derivative of the {output} was compiled"
        elif name != wrt:
            yield f"derivatives were compiled by {wrt} only: hold {name} fixed, or compile by it"
        else:
            yield ""
