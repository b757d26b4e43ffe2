"""The meaning of claim text, from Python's parser and mpmath. It uses nothing from derive.

Rationals stay exact, derivatives are finite differences, and whatever rounding could change
raises `Unsure`.
"""

import ast
import math
import operator
import re
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
from mpmath import mp

from tests.soundness import calculus
from tests.soundness.scalars import (
    FUNCTIONS,
    Undefined,
    Unsure,
    add,
    inverse,
    is_whole,
    power,
    sign,
)

SIGNS = {
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt,
    ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip


@cache
def parse(text):
    return ast.parse(re.sub(r"(?<![<>=!])=(?!=)", "==", text), mode="eval").body


def value(text, point):
    return _value(parse(text), point)


def each(function, *values):
    return np.frompyfunc(function, len(values), 1)(*values)


def total(array):
    return sum(np.ravel(array))


def det(matrix):
    if not len(matrix):
        return Fraction(1)
    return sum((-1) ** j * matrix[0, j] * det(_minor(matrix, 0, j)) for j in range(len(matrix)))


def _minor(matrix, i, j):
    return np.delete(np.delete(matrix, i, 0), j, 1)


def _inv(matrix):
    indices = range(len(matrix))
    adjugate = [[(-1) ** (i + j) * det(_minor(matrix, j, i)) for j in indices] for i in indices]
    return each(operator.mul, np.array(adjugate, object), inverse(det(matrix)))


def _logsumexp(vector):
    return FUNCTIONS["log"](total(each(FUNCTIONS["exp"], vector)))


_ARRAY_FUNCTIONS = {
    "inv": _inv,
    "det": det,
    "total": total,
    "trace": lambda matrix: total(np.diagonal(matrix)),
    "diag": lambda vector: np.diag(vector) + Fraction(0),
    "eye": lambda size: np.eye(int(size), dtype=object) + Fraction(0),
    "norm": lambda array: FUNCTIONS["sqrt"](total(array * array)),
    "logsumexp": _logsumexp,
    "softmax": lambda v: each(lambda x: FUNCTIONS["exp"](x + -_logsumexp(v)), v),
}
_ARITHMETIC = {
    ast.Add: add,
    ast.Sub: lambda a, b: add(a, -b),
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: a * inverse(b),
    ast.Pow: power,
}


def _value(node, point):
    match node:
        case ast.Constant(value=number):
            return number if number is True else Fraction(str(number))
        case ast.Name(id=name):
            return point[name] if name in point else {"pi": +mp.pi, "E": +mp.e, "oo": mp.inf}[name]
        case ast.UnaryOp(op=op, operand=inner):
            result = _value(inner, point)
            return (
                not result if type(op) is ast.Not else -result if type(op) is ast.USub else result
            )
        case ast.BinOp(left=left, op=op, right=right):
            a, b = _both(left, right, point)
            return a.dot(b) if type(op) is ast.MatMult else each(_ARITHMETIC[type(op)], a, b)
        case ast.Attribute(value=inner):
            return _value(inner, point).T
        case ast.Subscript(value=ast.Name(id="E" | "Var" | "Cov" as name), slice=inner):
            return _moment(name, getattr(inner, "elts", [inner]), point)
        case ast.Subscript(value=ast.Name(id=name), slice=index):
            return point[name][_whole(_value(index, point))]
        case ast.BoolOp(op=op, values=parts):
            return (all if type(op) is ast.And else any)(_value(part, point) for part in parts)
        case ast.Compare(left=left, ops=ops, comparators=rest):
            return all(
                _related(*link, point) for link in zip([left, *rest], ops, rest, strict=False)
            )
        case ast.Call(func=ast.Name(id=name), args=args):
            return _call(name, args, point)
    raise Unsure(ast.unparse(node))


def _both(left, right, point):
    return _value(left, point), _value(right, point)


def _whole(x):
    if not is_whole(x):
        raise Unsure("an index")
    return int(x)


def _related(left, op, right, point):
    if type(op) in SIGNS:
        gaps = np.ravel(each(_ARITHMETIC[ast.Sub], *_both(left, right, point)))
        return (any if type(op) is ast.NotEq else all)(SIGNS[type(op)](sign(g), 0) for g in gaps)
    if isinstance(right, ast.Set):
        member = any(_related(left, ast.Eq(), option, point) for option in right.elts)
    else:
        member = is_whole(_value(left, point))
    return member == (type(op) is ast.In)


def _moment(name, parts, point):
    def mean(function):
        return sum(chance * function({**point, **drawn}) for chance, drawn in point["outcomes"])

    one, other = (mean(lambda at, part=part: _value(part, at)) for part in (parts[0], parts[-1]))
    if name == "E":
        return one
    return mean(lambda at: _value(parts[0], at) * _value(parts[-1], at)) + -one * other


def _call(name, args, point):
    if name in point:  # an arbitrary function, as a formula in x
        return value(point[name], {"x": _value(args[0], point)})
    if name in FUNCTIONS:
        return each(FUNCTIONS[name], *(_value(argument, point) for argument in args))
    if name in _ARRAY_FUNCTIONS:
        return _ARRAY_FUNCTIONS[name](_value(args[0], point))
    if name == "Piecewise":
        for piece in args:
            if _value(piece.elts[1], point):
                return _value(piece.elts[0], point)
        raise Undefined("no branch")
    if name in {"diff", "grad", "hessian"}:
        order = 2 if name == "hessian" else int(_value(args[2], point)) if args[2:] else 1
        return _derivative(lambda at: _value(args[0], at), args[1], order, point)
    variable, *ends = getattr(args[1], "elts", args[1:])
    ends = [_value(end, point) for end in ends]

    def body(x):
        return _value(args[0], {**point, variable.id: x})

    if name == "Subs":
        return body(*ends)
    if name == "Limit":
        return calculus.limit(body, *ends)
    if name == "Integral":
        return calculus.integral(body, *ends, "depth" in point)
    if ends[1] == mp.inf:
        return calculus.series(body, _whole(ends[0]))
    terms = [body(Fraction(i)) for i in range(_whole(ends[0]), _whole(ends[1]) + 1)]
    return sum(terms, Fraction(0)) if name == "Sum" else math.prod(terms, start=Fraction(1))


def _derivative(function, target, order, point):
    if not order:
        return function(point)
    name, depth = getattr(target, "value", target).id, point.get("depth", 0)

    def by(index):
        def shifted(step):
            moved = point[name].copy() if index != () else None
            if moved is not None:
                moved[index] = point[name][index] + step
            at = {**point, name: point[name] + step if moved is None else moved, "depth": depth + 1}
            return _derivative(function, target, order - 1, at)

        return calculus.slope(shifted, depth)

    if isinstance(target, ast.Subscript):
        return by(_whole(_value(target.slice, point)))
    if not (shape := np.shape(point[name])):
        return by(())
    slopes = [by(index) for index in product(*map(range, shape))]
    return np.array(slopes, object).reshape(shape + np.shape(slopes[0]))
