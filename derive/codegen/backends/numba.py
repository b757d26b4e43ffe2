"""The Numba back end: the NumPy module, with its everyday pieces fused into one vectorised loop."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np

from derive.codegen.backends.numpy import FUSED, PRECISIONS, caller, interface, plans, usual
from derive.codegen.backends.python import Writer, assemble, indent
from derive.codegen.operations import Values, nodes
from derive.codegen.program import Piece, Program, all_of
from derive.codegen.sampling import is_everyday, sample
from derive.language.expression import ONE, TRUE, App, Expr, app, head_of, transform

__all__ = ["PRECISIONS", "caller", "write"]

MAX_FUSED = 3
MAX_UNROLLED = 40  # coefficients of a series
_SPELLINGS = {
    **{name: f"_{name}" for name in ("exp", "expm1", "log", "log1p", "sinh", "cosh", "tanh")},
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
    values = Values(sample(program.problem, 2_000))
    everyday = {output: _everyday(pieces, values) for output, pieces in program.outputs.items()}
    loops = [_loop(program, {output: everyday[output] for output in group}) for group in groups]
    parts = [*plans(program, writer), *loops, interface(program, writer, suffix="_LOOP")]
    return assemble(parts, ["loops", "elementary", "arrays", "numerics"])


def _loop(program: Program, pieces: Mapping[str, Piece]) -> str:
    """A function such as `_value_loop`, and the statement that puts it in the plan's place."""
    outputs, first = list(pieces), pieces.values()
    name, inputs = "_and_".join(outputs), program.inputs(outputs[0])
    holds = all_of(usual(program, outputs[0]), *(piece.guard for piece in first))
    trees, plan = [*(piece.form for piece in first), holds], f"_{name.upper()}"
    if not _suits_a_loop(*trees):
        return f"{plan}_LOOP = _Loop({plan}, None, {len(inputs)})"
    writer = Writer(program.problem, _SPELLINGS)
    lines, (*values, test) = writer.body([transform(tree, _unrolled) for tree in trees])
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


def _suits_a_loop(*trees: Expr) -> bool:
    return all(
        head_of(node) not in _ONLY_IN_NUMPY and len(node.children) <= MAX_UNROLLED
        for node in nodes(trees)
    )


def _everyday(pieces: Sequence[Piece], values: Values) -> Piece:
    """The first few pieces as one, if the first alone would leave much for NumPy to mend."""
    everyday = is_everyday(dict(values.points))
    joint, *others = pieces
    for piece in others[: MAX_FUSED - 1]:
        left = np.count_nonzero(everyday & ~values.column(joint.guard))
        if left <= 0.02 * everyday.sum() or not _suits_a_loop(piece.form, piece.guard):
            break
        form = app("where", joint.guard, joint.form, piece.form)
        joint = Piece(TRUE if piece.guard == TRUE else app("or", joint.guard, piece.guard), form)
    return joint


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
