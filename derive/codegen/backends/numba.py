"""The Numba back end: the NumPy module, with each first piece fused into one vectorised loop."""

from collections.abc import Sequence
from functools import reduce

from derive.codegen.backends.numpy import FUSED, PRECISIONS, caller, interface, plans, usual
from derive.codegen.backends.python import Writer, assemble, indent
from derive.codegen.program import Program, all_of
from derive.language.expression import ONE, App, Expr, app, transform

__all__ = ["PRECISIONS", "caller", "write"]

_SPELLINGS = {
    **{name: f"_{name}" for name in ("exp", "expm1", "log", "log1p", "tanh")},
    "erf": "math.erf",
    "erfc": "math.erfc",
    "gamma": "math.gamma",
    "loggamma": "math.lgamma",
    "where": "({1} if {0} else {2})",
    "finite": "(abs({0}) < math.inf)",
}
_ONLY_IN_NUMPY = {"digamma", "polygamma", "scaled", "erfcx"}


def write(programs: Sequence[Program]) -> str:
    (program,) = programs
    writer = Writer(program.problem, {"where": "_where"})
    groups = [*((output,) for output in program.outputs), FUSED]
    loops = [_loop(program, outputs) for outputs in groups]
    parts = [*plans(program, writer), *loops, interface(program, writer, suffix="_LOOP")]
    return assemble(parts, ["loops", "elementary", "arrays", "numerics"])


def _loop(program: Program, outputs: Sequence[str]) -> str:
    """A function such as `_value_loop`, and the statement that puts it in the plan's place."""
    name, inputs = "_and_".join(outputs), program.inputs(outputs[0])
    first = [program.outputs[output][0] for output in outputs]
    holds = all_of(usual(program, outputs[0]), *(piece.guard for piece in first))
    results = [transform(tree, _unrolled) for tree in (*(piece.form for piece in first), holds)]
    plan = f"_{name.upper()}"
    if any(tree.heads & _ONLY_IN_NUMPY for tree in results):
        return f"{plan}_LOOP = _Loop({plan}, None, {len(inputs)})"
    writer = Writer(program.problem, _SPELLINGS)
    lines, (*values, test) = writer.body(results)
    names = [writer.names[variable] for variable in inputs]
    body = [
        *(f"{name} = _{name}_in[_i]" for name in names),
        *lines,
        *(f"_{output}_out[_i] = {value}" for output, value in zip(outputs, values, strict=True)),
        f"_holds[_i] = _held = {test}",
        "_count += _held",
    ]
    arrays = [*(f"_{name}_in" for name in names), *(f"_{output}_out" for output in outputs)]
    signature = f"def _{name}_loop({', '.join(f'{a}: Array' for a in arrays)}, _holds: Any) -> int:"
    loop = "_count = 0\nfor _i in range(len(_holds)):\n" + indent("\n".join(body))
    source = signature + "\n" + indent(loop + "\nreturn _count")
    return f"{source}\n\n\n{plan}_LOOP = _Loop({plan}, _{name}_loop, {len(inputs)})"


def _unrolled(node: Expr) -> Expr:
    """A series as plain arithmetic, since an inner loop would stop the vectoriser."""
    match node:
        case App("polynomial", (z, App(_, coefficients))):
            return reduce(lambda total, c: app("+", app("*", total, z), c), reversed(coefficients))
        case App("fraction", (z, App(_, coefficients))):
            bottom: Expr = ONE
            for coefficient in reversed(coefficients):
                bottom = app("+", app("*", coefficient, z) / bottom, ONE)
            return bottom
    return node
