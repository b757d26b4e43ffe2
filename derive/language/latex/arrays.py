"""Turn a draft's products, transposes and bars into array operations, and work out the sizes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import reduce

from derive.errors import InputError
from derive.language.domain import Shape
from derive.language.expression import (
    ONE,
    RELATIONS,
    ZERO,
    App,
    Expr,
    Num,
    Var,
    app,
    fresh,
    head_of,
    joined,
    walk,
)
from derive.language.latex.drafts import family, placed, rebuilt, rewritten
from derive.language.latex.ranks import guess_ranks
from derive.language.latex.subscripts import Family, bare_names, flat_name, resolve_subscripts
from derive.language.meaning import constant

MAX_POWER = 8
ARRAY_HEADS = frozenset({"T", "norm", "trace", "det", "diag", "hadamard", "softmax", "logsumexp"})


@dataclass(frozen=True)
class _Value:
    expr: Expr
    shape: Shape = ()
    is_row: bool = False


def with_arrays(
    draft: Expr,
    declared: Mapping[str, Shape],
    bold: Collection[str] = (),
    entries: Collection[Family] = (),
) -> tuple[Expr, dict[str, Shape]]:
    """The draft as an expression, and the shapes of its arrays; InputError if they cannot fit.

    `declared` has shapes by family, with () for a scalar.
    """
    ranks = guess_ranks(draft, {name: len(shape) for name, shape in declared.items()}, bold)
    entries, members, bare = set(entries), {}, set(bare_names(draft))
    for node in walk(draft):
        match node:
            case App("index", (Var(name), *indices)) if f"{name}_" in ranks:
                members[flat_name(node)] = members[f"{name}_"] = f"{name}_"
                if name not in bare:
                    members[name] = f"{name}_"
            case App("index", (Var(name), *indices)) if ranks.get(name) == len(indices):
                entries.add((name, len(indices)))
    members |= {name: name for name in ranks if not name.endswith("_")}
    sizes = _Sizes(members, ranks, declared)
    expr = sizes.value(resolve_subscripts(draft, entries)).expr
    return sizes.named(expr)


def declarations(shapes: Mapping[str, Shape]) -> tuple[Expr, ...]:
    return tuple(app("in", Var(name), app("R", *shape)) for name, shape in shapes.items())


def as_scalars(draft: Expr) -> Expr:
    """Read every array as 1 x 1. A matrix identity must hold there, though that proves nothing."""

    def change(node: Expr) -> Expr:
        match node:
            case App("T" | "trace" | "det" | "diag", (inner,)) | App("index", (Num() as inner, _)):
                return inner
            case App("norm", args):
                return App("Abs", args)
            case App("hadamard", args):
                return App("*", args)
            case App("grad" | "hessian" as head, (body, target)):
                return app("diff", body, target, 1 + (head == "hessian"))
        return node

    return rewritten(draft, change)


def is_identity(node: Expr) -> bool:
    return family(node) in ("I", "I_") and len(node.children) <= 2


class _Sizes:
    """Shapes as they are met. A size that is not known yet is a variable named `?k`."""

    def __init__(
        self, families: Mapping[str, str], ranks: Mapping[str, int], declared: Mapping[str, Shape]
    ) -> None:
        self.families, self.ranks, self.declared = families, ranks, declared
        self.shapes: dict[str, Shape] = {}
        self.equal: dict[Expr, Expr] = {}
        self.limits: dict[Expr, Expr] = {}
        self.count = 0

    def unknown(self) -> Expr:
        self.count += 1
        return Var(f"?{self.count}")

    def resolved(self, size: Expr) -> Expr:
        while size in self.equal:
            size = self.equal[size]
        return size

    def match(self, one: Shape, other: Shape, where: Expr) -> None:
        if len(one) != len(other):
            raise InputError(f"the shapes in {where} do not fit")
        for pair in zip(one, other, strict=True):
            loose, firm = sorted(map(self.resolved, pair), key=lambda size: str(size)[0] != "?")
            if loose != firm and str(loose)[0] != "?":
                raise InputError(f"the sizes {loose} and {firm} in {where} differ")
            if loose != firm:
                self.equal[loose] = firm

    def named(self, expr: Expr) -> tuple[Expr, dict[str, Shape]]:
        taken = {node.name for node in walk(expr) if isinstance(node, Var)}
        taken = taken.union(*(size.names for shape in self.shapes.values() for size in shape))

        def final(size: Expr) -> Expr:
            if isinstance(size, Var) and str(size := self.resolved(size))[0] == "?":
                self.equal[size] = size = fresh("d", taken)
                taken.add(str(size))
            return size

        shapes = {name: tuple(map(final, shape)) for name, shape in self.shapes.items()}
        return rewritten(expr, final), shapes

    def shape(self, name: str, indices: int = 0) -> Shape:
        """With `indices`, the shape of the array whose rows are the symbol's members."""
        if name not in self.shapes and (kin := self.families.get(name)):
            own = self.declared.get(kin) or tuple(self.unknown() for _ in range(self.ranks[kin]))
            self.shapes[name] = (*(self.unknown() for _ in range(indices)), *own)
        return self.shapes.get(name, ())

    def value(self, expr: Expr) -> _Value:
        result = self._value(expr)
        return replace(result, expr=placed(result.expr, expr.span))

    def _value(self, expr: Expr) -> _Value:
        match expr:
            case Var(name) if self.families.get(name) in {"I", "I_"} - self.declared.keys():
                size = self.unknown()
                return _Value(app("eye", size), (size, size))
            case Var(name):
                return _Value(expr, self.shape(name))
            case App("index", (base, *indices)):
                return self.entry(expr, base, indices)
            case App("Sum" | "Product", (_, index, Num(1), high)):
                self.limits[index] = high
        parts = [self.value(child) for child in expr.children]
        if not any(part.shape for part in parts):
            if head_of(expr) in ("softmax", "logsumexp", "diag"):
                raise InputError(f"{expr} needs a vector")
            same = rebuilt(expr, (part.expr for part in parts))
            return _Value(as_scalars(same) if head_of(expr) in _FOR_ARRAYS else same)
        return self.operation(expr, parts)

    def entry(self, expr: Expr, base: Expr, indices: list[Expr]) -> _Value:
        if isinstance(base, Num):
            if base == ZERO:
                return _Value(ZERO)
            raise InputError(f"{expr} is not read")
        if isinstance(base, Var):
            is_member = self.families.get(base.name, "").endswith("_")
            whole = _Value(base, self.shape(base.name, len(indices) * is_member))
        else:
            whole = self.value(base)
        if len(whole.shape) > 2 or (isinstance(base, App) and len(whole.shape) < len(indices)):
            raise InputError(f"the entry {expr} is not read")
        for index, size in zip(indices, whole.shape, strict=False):
            if index in self.limits:
                self.match((size,), (self.limits[index],), expr)
        return _Value(app("index", whole.expr, *indices), whole.shape[len(indices) :])

    def operation(self, expr: Expr, parts: list[_Value]) -> _Value:
        head, first = head_of(expr), parts[0]
        same = rebuilt(expr, (part.expr for part in parts))
        match head, [len(part.shape) for part in parts]:
            case "*", _:
                return self.product(expr, parts)
            case "T", [1]:
                return replace(first, is_row=not first.is_row)
            case "T", [2]:
                return _Value(same, first.shape[::-1])
            case "**", [2, 0]:
                return self.power(expr, first, constant(parts[1].expr))
            case "Abs" | "det" | "trace", [2]:
                self.match(first.shape[:1], first.shape[1:], expr)
                return _Value(app("trace" if head == "trace" else "det", first.expr))
            case ("Abs", [1]) | ("norm", _):
                return _Value(app("norm", first.expr))
            case "diag", [1]:
                return _Value(same, first.shape * 2)
            case ("logsumexp", [1]) | ("argmin" | "argmax", [0, _]) | ("Subs", [0, _, _]):
                return _Value(same)
            case ("grad", [0, _]) | ("diff", [0, _, 0]) if parts[2:] in ([], [_Value(ONE)]):
                return _Value(app("grad", first.expr, parts[1].expr), parts[1].shape)
            case "hessian" | "diff", [0, 1, *_]:
                return _Value(app("hessian", first.expr, parts[1].expr), parts[1].shape * 2)
            case "and", _:
                return _Value(same)
            case _ if head in ("+", "hadamard", *RELATIONS):
                arrays = [part for part in parts if part.expr != ZERO]
                for part in arrays:
                    self.match(arrays[0].shape, part.shape, expr)
                same = App("*", same.children) if head == "hadamard" else same
                return replace(arrays[0], expr=same)
            case ("neg", _) | ("/", [_, 0]) | ("Sum" | "diff" | "Subs", [_, 0, 0, *_]):
                return replace(first, expr=same)
            case _, [1] if head and head not in ("E", "Var", "trace", "det"):
                return replace(first, expr=same)  # a scalar function, entry by entry
        raise InputError(f"{expr} is not read with arrays")

    def power(self, expr: Expr, base: _Value, exponent: object) -> _Value:
        self.match(base.shape[:1], base.shape[1:], expr)
        for times in range(1, MAX_POWER + 1):
            if exponent in (times, -times):
                factor = base.expr if exponent == times else app("inv", base.expr)
                return _Value(reduce(Expr.__matmul__, [factor] * times), base.shape)
        raise InputError(f"the matrix power {expr} is not read")

    def product(self, expr: Expr, parts: list[_Value]) -> _Value:
        """Scalars come out in front; so does each stretch from a row to a column."""
        scalars: list[Expr] = []
        chain: list[_Value] = []
        for part in parts:
            if chain and part.shape and not (part.is_row and len(chain[-1].shape) == 1):
                part = self.multiplied(expr, chain.pop(), part)
            if part.shape:
                chain.append(part)
            else:
                scalars.append(part.expr)
        if chain[1:]:
            raise InputError(f"the outer product in {expr} is not read")
        whole = joined("*", (*scalars, *(part.expr for part in chain)))
        return replace(chain[0], expr=whole) if chain else _Value(whole)

    def multiplied(self, expr: Expr, left: _Value, right: _Value) -> _Value:
        if right.is_row or (len(left.shape) == 1 and not left.is_row and len(right.shape) == 2):
            raise InputError(f"the shapes in {expr} do not fit")
        self.match(left.shape[-1:], right.shape[:1], expr)
        shape = (*left.shape[:-1], *right.shape[1:])
        return _Value(left.expr @ right.expr, shape, left.is_row and bool(shape))


_FOR_ARRAYS = ARRAY_HEADS | {"grad", "hessian"}
