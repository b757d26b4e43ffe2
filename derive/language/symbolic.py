"""To and from SymPy. Import this module late: loading SymPy takes a good part of a second.

SymPy simplifies as it builds (`x/x` is 1), so a round trip keeps the value wherever the original
is defined, but neither its form nor its domain.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derive.errors import InputError
from derive.language.domain import Domain
from derive.language.expression import (
    BINDERS,
    DERIVATIVES,
    MIRRORED,
    MOMENTS,
    RELATIONS,
    App,
    Call,
    Expr,
    Num,
    Var,
    app,
    fresh,
    joined,
    lift,
    substitute,
)
from derive.language.functions import FUNCTIONS
from derive.language.meaning import constant, definition_of
from derive.language.parser import parse_expression
from derive.language.shapes import shape_of
from derive.language.tokens import plain_name

_CONSTANTS = {"pi": sympy.pi, "euler": sympy.E, "oo": sympy.oo, "true": sympy.true}
_CONSTANTS |= {"Z": sympy.Integers}
# Operations that SymPy has too, with the same arguments.
_SHARED: dict[str, Any] = {
    **{name: getattr(sympy, name) for name in FUNCTIONS if hasattr(sympy, name)},
    "=": sympy.Eq, "!=": sympy.Ne, "<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge,
    "and": sympy.And, "or": sympy.Or, "not": sympy.Not,
    "in": sympy.Contains, "set": sympy.FiniteSet,
    "inv": sympy.Inverse, "det": sympy.Determinant, "trace": sympy.Trace, "T": sympy.Transpose,
    "eye": sympy.Identity, "diag": sympy.DiagMatrix,
}  # fmt: skip
_HEADS = {operation: head for head, operation in _SHARED.items()}
_RANGED = {"Sum": sympy.Sum, "Product": sympy.Product, "Integral": sympy.Integral}
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": sympy.Add,
    "*": sympy.Mul,
    "**": sympy.Pow,
    "neg": lambda value: -value,
    "/": lambda top, bottom: top / bottom,
}
# Operations that SymPy lacks, which travel as undefined functions of the same name.
_OPAQUE = MOMENTS | {"argmin", "argmax", "forall"}


def to_sympy(expr: Expr, domain: Domain | None = None, *, plain: bool = False) -> Any:
    """The SymPy form. Symbols are real, with the signs and whole numbers that `domain` states.

    With `plain` they carry no assumptions, and so equal `sympy.Symbol(name)`. A vector is a column.
    An array operation that SymPy lacks is a symbol named by its text.
    """
    return _Writer(domain or Domain(), plain).write(expr, {})


def _assumptions(name: str, domain: Domain) -> dict[str, bool]:
    facts = {"integer" if name in domain.integers else "real": True}
    for condition in domain.constraints:
        match condition:
            case App(sign, (Var(subject), other)) if sign in RELATIONS and subject == name:
                facts |= _sign(sign, constant(other))
            case App(sign, (other, Var(subject))) if sign in RELATIONS and subject == name:
                facts |= _sign(MIRRORED[sign], constant(other))
    return facts


def _sign(relation: str, bound: Fraction | None) -> dict[str, bool]:
    if bound is not None and relation in {">", ">="} and bound >= 0:
        return {"positive" if bound or relation == ">" else "nonnegative": True}
    if bound is not None and relation in {"<", "<="} and bound <= 0:
        return {"negative" if bound or relation == "<" else "nonpositive": True}
    return {"nonzero": True} if relation == "!=" and bound == 0 else {}


class _Writer:
    def __init__(self, domain: Domain, plain: bool) -> None:
        self.domain, self.plain = domain, plain

    def symbol(self, name: str, **facts: bool) -> Any:
        return sympy.Symbol(name, **({} if self.plain else facts))

    def write(self, expr: Expr, bound: dict[str, Any]) -> Any:
        match expr:
            case Num(value):
                return sympy.Rational(value.numerator, value.denominator)
            case Var(name) if name in bound:
                return bound[name]
            case Var(name) if name in self.domain.shapes:
                return self.named(expr)
            case Var(name):
                return self.symbol(name, **_assumptions(name, self.domain))
            case Call(name, args, primes):
                function = sympy.Function(name, **({} if self.plain else {"real": True}))
                first, *rest = (self.write(arg, bound) for arg in args)
                t = self.symbol(fresh("t", expr.names).name, real=True)
                return function(t, *rest).diff(t, primes).subs(t, first)
        assert isinstance(expr, App)
        if expr.head in BINDERS:
            return self.binder(expr, bound)
        if self.has_arrays(expr):
            return self.array_operation(expr, bound)
        match expr:
            case App("index", (Var(name), *indices)):
                base = sympy.IndexedBase(name, **({} if self.plain else {"real": True}))
                return base[tuple(self.write(index, bound) for index in indices)]
            case App(head) if head in FUNCTIONS and head not in _SHARED:
                return self.write(definition_of(expr) or expr, bound)
        return self.operation(expr, [self.write(arg, bound) for arg in expr.args])

    def operation(self, expr: App, args: list[Any]) -> Any:
        if expr.head in _CONSTANTS:
            return _CONSTANTS[expr.head]
        if expr.head == "Piecewise":
            return sympy.Piecewise(*zip(args[::2], args[1::2], strict=True))
        if expr.head in DERIVATIVES:
            order = args[2] if expr.head == "diff" else 1 + (expr.head == "hessian")
            return sympy.Derivative(args[0], (args[1], order))
        if expr.head in _OPAQUE:
            return sympy.Function(expr.head)(*args)
        if operation := _ARITHMETIC.get(expr.head) or _SHARED.get(expr.head):
            return operation(*args)
        raise InputError(f"SymPy cannot say {expr}")

    def binder(self, expr: App, bound: dict[str, Any]) -> Any:
        body, variable, *limits = expr.args
        name = str(variable)
        if name not in self.domain.shapes:
            kind = "integer" if expr.head in {"Sum", "Product", "forall"} else "real"
            symbol = self.symbol(name, **{kind: True})
        else:
            symbol = self.named(variable)
        inner = self.write(body, {**bound, name: symbol})
        ends = [self.write(limit, bound) for limit in limits]
        if expr.head in _RANGED:
            return _RANGED[expr.head](inner, (symbol, *ends))
        if expr.head == "Limit":
            return sympy.Limit(inner, symbol, *ends, dir="+-")
        if expr.head == "Subs":
            return sympy.Subs(inner, symbol, *ends)
        return self.operation(expr, [inner, symbol])

    def has_arrays(self, expr: App) -> bool:
        if not (expr.names & self.domain.shapes.keys() or "eye" in expr.heads):
            return False
        return any(shape_of(part, self.domain.shapes) for part in (expr, *expr.args))

    def named(self, expr: Expr) -> Any:
        sizes = [self.write(size, {}) for size in shape_of(expr, self.domain.shapes)]
        if not sizes:
            return self.symbol(str(expr), real=True)
        return sympy.MatrixSymbol(str(expr), *(*sizes, 1)[:2])

    def array_operation(self, expr: App, bound: dict[str, Any]) -> Any:
        shapes = [shape_of(arg, self.domain.shapes) for arg in expr.args]
        ranks, args = [len(shape) for shape in shapes], [self.write(a, bound) for a in expr.args]
        match expr.head, ranks:
            case "@", [1, 1]:
                return MatrixElement(args[0].T * args[1], 0, 0)
            case "@", [1, 2]:
                return args[1].T * args[0]
            case "@", _:
                return args[0] * args[1]
            case "T", [1]:
                return args[0]
            case "index", [rank, *indices] if rank == len(indices):
                return MatrixElement(args[0], *(*(index - 1 for index in args[1:]), 0)[:2])
            case "+", _ if len(set(shapes)) == 1:
                return sympy.MatAdd(*args)
            case "*", _ if len(set(shapes) - {()}) == 1:
                scalars = (arg for arg, rank in zip(args, ranks, strict=True) if not rank)
                arrays = (arg for arg, rank in zip(args, ranks, strict=True) if rank)
                return sympy.Mul(*scalars) * sympy.hadamard_product(*arrays)
            case ("/", [_, 0]) | ("neg" | "T" | "inv" | "det" | "trace" | "diag" | "eye", _):
                return self.operation(expr, args)
            case "=" | "!=", _ if shapes[0] == shapes[1]:
                return _SHARED[expr.head](*args, evaluate=False)
            case head, [_] if head in FUNCTIONS:
                t = sympy.Dummy("t")
                return args[0].applyfunc(sympy.Lambda(t, self.write(app(head, Var("t")), {"t": t})))
        return self.named(expr)


def from_sympy(value: Any) -> Expr:
    """Our form of a SymPy expression or relation. Assumptions on its symbols are dropped."""
    value = sympy.sympify(value, strict=True)
    if not isinstance(value, sympy.Basic):
        raise InputError(f"cannot read a {type(value).__name__}; use MatrixSymbol for arrays")
    taken = {symbol.name for symbol in value.atoms(sympy.Symbol) if not symbol.is_Dummy}
    names = {}
    for dummy in sorted(value.atoms(sympy.Dummy), key=lambda dummy: dummy.dummy_index):
        names[dummy] = sympy.Symbol(fresh(dummy.name.strip("_") or "t", taken).name)
        taken.add(names[dummy].name)
    return _read(value, names)


def _read(value: Any, dummies: dict[Any, Any]) -> Expr:
    def read(part: Any) -> Expr:
        return _read(part, dummies)

    if value.is_Rational or value.is_Float:
        number = Fraction(str(value))
        size = lift(abs(number.numerator))
        size = size if number.denominator == 1 else size / number.denominator
        return -size if number < 0 else size
    for head, known in _CONSTANTS.items():
        if value is known:
            return app(head)
    if value is sympy.false:
        return app("not", app("true"))
    if value is -sympy.oo:
        return -app("oo")
    if isinstance(value, sympy.Symbol | sympy.MatrixSymbol):
        return _named(dummies.get(value, value).name)
    if isinstance(value, sympy.MatrixExpr | MatrixElement) and (array := _array(value, read)):
        return array
    return _arithmetic(value, read) or _form(value, read) or _call(value, read)


def _named(name: str) -> Expr:
    name = name.removeprefix("\\")
    return Var(plain_name(name)) if name.isidentifier() else parse_expression(name)


def _arithmetic(value: Any, read: Callable[[Any], Expr]) -> Expr | None:
    if value.is_Add:
        terms = value.as_ordered_terms()
        first = next((term for term in terms if not term.could_extract_minus_sign()), terms[0])
        terms.insert(0, terms.pop(terms.index(first)))
        return joined("+", map(read, terms))
    if not (value.is_Mul or value.is_Pow):
        return None
    scale, rest = value.as_coeff_Mul()
    number = Fraction(str(scale)) if scale.is_finite else None
    if number is None:
        return joined("*", map(read, value.args))
    top, bottom = ([lift(n)] * (n != 1) for n in (abs(number.numerator), number.denominator))
    for factor in rest.as_ordered_factors():
        if not factor.is_Pow:
            top.append(read(factor))
        elif factor.exp.is_Rational and factor.exp < 0:
            bottom.append(_power(read(factor.base), read(-factor.exp)))
        else:
            top.append(_power(read(factor.base), read(factor.exp)))
    size = joined("*", top) / joined("*", bottom) if bottom else joined("*", top)
    return -size if number < 0 else size


def _power(base: Expr, exponent: Expr) -> Expr:
    if constant(exponent) == Fraction(1, 2):
        return app("sqrt", base)
    return base if constant(exponent) == 1 else base**exponent


def _array(value: Any, read: Callable[[Any], Expr]) -> Expr | None:
    """A column is read as a vector, so a product with one row and one column is a scalar."""
    match value:
        case MatrixElement(parent=parent, i=row, j=column):
            indices = [
                read(i + 1) for i, n in zip((row, column), parent.shape, strict=True) if n != 1
            ]
            return app("index", read(parent), *indices) if indices else read(parent)
        case sympy.Transpose(arg=column) if column.shape[1] == 1:
            return read(column)
        case sympy.MatMul():
            scale, factors = value.as_coeff_matrices()
            if any(factor.shape[1] == 1 for factor in factors[:-1]):
                raise InputError(f"{value} has an outer product, which claims cannot say")
            product = reduce(lambda left, right: left @ right, map(read, factors))
            return -product if scale == -1 else product if scale == 1 else read(scale) * product
        case sympy.MatAdd() | sympy.HadamardProduct():
            return joined("+" if value.is_MatAdd else "*", map(read, value.args))
        case sympy.MatPow(base=base, exp=power) if power.is_Integer and power > 0:
            return reduce(lambda left, right: left @ right, [read(base)] * int(power))
        case sympy.Inverse(arg=matrix):
            return app("inv", read(matrix))
        case ElementwiseApplyFunction(function=function, expr=array):
            variable = str(read(function.variables[0]))
            return substitute(read(function.expr), {variable: read(array)})
    if type(value) not in _HEADS:
        raise InputError(f"claims cannot say {value}")
    return None


def _form(value: Any, read: Callable[[Any], Expr]) -> Expr | None:
    """Operations whose arguments SymPy arranges in another way."""
    match value:
        case sympy.Indexed(base=base, indices=indices):
            return app("index", _named(base.name), *map(read, indices))
        case sympy.Sum() | sympy.Product() | sympy.Integral():
            result = read(value.function)
            for limits in value.limits:
                if len(limits) != 3:
                    raise InputError(f"{value} needs both of its limits")
                result = app(type(value).__name__, result, *map(read, limits))
            return result
        case sympy.Limit(args=(body, variable, at, side)):
            if str(side) != "+-" and not at.is_infinite:
                raise InputError(f"{value} is one-sided; pass dir='+-' for a two-sided limit")
            return app("Limit", read(body), read(variable), read(at))
        case sympy.Subs():
            result = read(value.expr)
            for variable, at in zip(value.variables, value.point, strict=True):
                result = app("Subs", result, read(variable), read(at))
            return result
        case sympy.Derivative():
            result = read(value.expr)
            for target, order in value.variable_count:
                result = app("diff", result, read(target), read(order))
            return result
        case sympy.Piecewise():
            return app("Piecewise", *(read(part) for piece in value.args for part in piece.args))
        case sympy.polygamma(args=(0 | 1 as order, argument)):
            return app("trigamma" if order else "digamma", read(argument))
        case sympy.Heaviside():
            return read(value.rewrite(sympy.Piecewise))
    return None


def _call(value: Any, read: Callable[[Any], Expr]) -> Expr:
    name = type(value).__name__
    if isinstance(value, AppliedUndef):
        args = tuple(map(read, value.args))
        return App(name, args) if name in _OPAQUE else Call(plain_name(name), args)
    head = _HEADS.get(type(value), name if name in FUNCTIONS else None)
    if head is None:
        raise InputError(f"claims cannot say {value}")
    return App(head, tuple(map(read, value.args)))
