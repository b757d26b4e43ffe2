"""The shape of an expression: () for a scalar, (d,) for a vector, (n, d) for a matrix."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial, reduce

from derive.errors import InputError
from derive.language.domain import Shape
from derive.language.expression import BINDERS, ONE, App, Expr, Var, walk


class ShapeError(InputError):
    """Shapes that do not fit, in the expression `culprit`."""

    def __init__(self, message: str, culprit: Expr) -> None:
        super().__init__(message)
        self.culprit = culprit
        self.args = (message, culprit)


def shape_of(expr: Expr, shapes: Mapping[str, Shape]) -> Shape:
    """`shapes` has the declared arrays. Any other indexed name is a sequence of scalars."""
    match expr:
        case Var(name):
            return shapes.get(name, ())
        case App("index", (Var(name), *indices)) if name not in shapes:
            return _scalars(expr, indices, shapes)
        case App("Subs", (body, Var(name), value)):
            return shape_of(body, {**shapes, name: shape_of(value, shapes)})
        case App("argmin" | "argmax", (body, _)):
            return _scalars(expr, [body], shapes)
        case App(head, (body, Var(name), *limits)) if head in BINDERS:
            _scalars(expr, limits, shapes)
            return shape_of(body, {key: shape for key, shape in shapes.items() if key != name})
    parts = [shape_of(child, shapes) for child in expr.children]
    if isinstance(expr, App) and expr.head in _SIGNATURES:
        result = _array_operation(expr, parts)
        if result is None:
            found = " and ".join(map(describe, parts[:2]))
            declare = _DECLARE * (expr.head in {"@", "T"} and () in parts)
            raise ShapeError(f"{_SIGNATURES[expr.head]}{declare}, but {expr} has {found}", expr)
        return result
    return reduce(partial(_broadcast, expr), parts) if parts else ()


def describe(shape: Shape) -> str:
    if len(shape) == 2:
        return f"a matrix of shape ({shape[0]}, {shape[1]})"
    return f"a vector of length {shape[0]}" if shape else "a scalar"


def notation_hint(expr: Expr, shapes: Mapping[str, Shape]) -> str:
    """Words to add to a failure, if the author may have written matrices as one does on paper."""
    for node in walk(expr) if shapes else ():
        with suppress(ShapeError):
            match node:
                case App("**", (base, Var("T"))) if shape_of(base, shapes):
                    return f"; {node} is a power, and the transpose is {App('T', (base,))}"
                case App("**", (base, power)) if power == -ONE and len(shape_of(base, shapes)) == 2:
                    return f"; {node} acts entry by entry, and the inverse is inv({base})"
                case App("*", factors):
                    ranks = [len(shape_of(factor, shapes)) for factor in factors]
                    if 2 in ranks and sum(ranks) > 2:
                        return f"; {node} acts entry by entry, and the matrix product is @"
    return ""


_DECLARE = " (declare one as in 'w in R^d' or 'X in R^(n,d)')"
_SIGNATURES = {
    "@": "@ needs vectors or matrices whose inner sizes agree",
    "T": ".T needs a matrix or a vector",
    "index": "an array takes one scalar index for each dimension",
    "diag": "diag needs a vector",
    "eye": "eye needs a size",
    "ones": "ones needs a size",
    "outer": "outer needs two vectors",
    "diff": "diff is by a scalar or an entry; use grad for an array",
    "grad": "grad needs a scalar function",
    "hessian": "hessian needs a scalar function of a vector",
    **{name: f"{name} needs a square matrix" for name in ("inv", "det", "trace")},
    **{name: f"{name} needs a vector" for name in ("softmax", "logsumexp")},
    **{name: f"{name} needs an array" for name in ("norm", "total")},
}


def _array_operation(expr: App, parts: list[Shape]) -> Shape | None:
    match expr.head, parts:
        case "@", [(*rows, inner), (other, *columns)] if inner == other:
            return (*rows, *columns)
        case "T", [shape] if shape:
            return shape[::-1]
        case "index", [shape, *indices] if len(indices) <= len(shape) and not any(indices):
            return shape[len(indices) :]
        case "diag", [(size,)]:
            return (size, size)
        case "eye", [()]:
            return expr.args * 2
        case "ones", [()]:
            return expr.args
        case "outer", [(rows,), (columns,)]:
            return (rows, columns)
        case ("diff", [shape, (), _]) | ("grad", [(), shape]) | ("softmax", [(_,) as shape]):
            return shape
        case "hessian", [(), shape] if len(shape) < 2:
            return shape * 2
        case "inv" | "det" | "trace", [(rows, columns)] if rows == columns:
            return parts[0] if expr.head == "inv" else ()
        case ("logsumexp", [(_,)]) | ("norm" | "total", [(_, *_)]):
            return ()
    return None


def _broadcast(expr: Expr, one: Shape, other: Shape) -> Shape:
    short, long = sorted((one, other), key=len)
    if long[len(long) - len(short) :] != short:
        raise ShapeError(f"{expr} mixes {describe(one)} with {describe(other)}", expr)
    return long


def _scalars(expr: Expr, parts: list[Expr], shapes: Mapping[str, Shape]) -> Shape:
    for part in parts:
        if shape := shape_of(part, shapes):
            raise ShapeError(f"{part} in {expr} must be a scalar, not {describe(shape)}", expr)
    return ()
