"""Guess which symbols are vectors and which are matrices, from how they are written and used."""

from collections.abc import Collection, Mapping

from derive.language.expression import App, Expr, Num, head_of, walk
from derive.language.latex.drafts import family

Ranks = dict[str, int]  # by family: 1 for a vector, 2 for a matrix
Extent = tuple[bool, bool]  # whether a value has several rows, and several columns

_SCALAR = (False, False)
_SAME_AS_FIRST = {"neg", "/", "**", "Sum", "E", "hadamard", "diff"}
_TAKE_ARRAYS = {"T", "norm", "trace", "det", "softmax", "logsumexp"}
_ROUNDS = 3


def guess_ranks(expr: Expr, known: Mapping[str, int], bold: Collection[str] = ()) -> Ranks:
    """`known` has what was declared, with 0 for a scalar."""
    ranks = {name: _by_case(name) for name in bold} | dict(known)
    for node in walk(expr):
        if head_of(node) in ("Sum", "Product"):
            for name in frozenset().union(*(limit.names for limit in node.children[1:])):
                ranks.setdefault(name, 0)
    for _ in range(_ROUNDS):
        for node in reversed(list(walk(expr))):
            _learn(node, ranks)
    present = {family(node) for node in walk(expr)}
    return {name: rank for name, rank in ranks.items() if rank and name in present}


def _by_case(name: str) -> int:
    return 2 if name[0].isupper() else 1


def _learn(node: Expr, ranks: Ranks) -> None:
    match node:
        case App(head, (inner,)) if head in _TAKE_ARRAYS:
            _make_array(inner, ranks)
        case App("index", (App() as inner, *_)):
            _make_array(inner, ranks)
        case App("+" | "=", parts) if any(any(_extent(part, ranks)) for part in parts):
            for part in parts:
                _make_array(part, ranks)
        case App("*", factors) if any(any(_extent(factor, ranks)) for factor in factors):
            for factor in filter(_is_capital, factors):
                _make_array(factor, ranks)
            arrays = [k for k, factor in enumerate(factors) if any(_extent(factor, ranks))]
            if _extent(factors[arrays[-1]], ranks)[1]:  # it waits for a column
                for factor in list(filter(_may_be_array, factors[arrays[-1] + 1 :]))[:1]:
                    _make_array(factor, ranks)


def _is_capital(factor: Expr) -> bool:
    base = factor.children[0] if head_of(factor) == "**" else factor
    return (family(base) or "a")[0].isupper()


def _may_be_array(factor: Expr) -> bool:
    return bool(family(factor)) or head_of(factor) in ("+", "*", "neg")


def _make_array(expr: Expr, ranks: Ranks) -> None:
    if name := family(expr):
        ranks.setdefault(name, _by_case(name))
    elif head_of(expr) == "+":
        for term in expr.children:
            _make_array(term, ranks)
    elif any(_extent(expr, ranks)):
        return
    elif head_of(expr) == "*":
        for factor in (*filter(_is_capital, expr.children), expr.children[-1]):
            _make_array(factor, ranks)
    elif head_of(expr) in _SAME_AS_FIRST:
        _make_array(expr.children[0], ranks)


def _extent(expr: Expr, ranks: Ranks) -> Extent:
    if name := family(expr):
        return ranks.get(name, 0) > 0, ranks.get(name, 0) > 1
    match expr:
        case App("T", (inner,)):
            rows, columns = _extent(inner, ranks)
            return columns, rows
        case App("*", factors):
            arrays = [extent for f in factors if any(extent := _extent(f, ranks))]
            dotted = arrays == [(True, False)] * 2
            return (arrays[0][0], arrays[-1][1]) if arrays and not dotted else _SCALAR
        case App("+", terms):
            return max(_extent(term, ranks) for term in terms)
        case App("grad", (_, target)) | App("diff", (_, target, Num(1))) if any(
            _extent(target, ranks)
        ):
            return _extent(target, ranks)
        case App("hessian", (_, target)):
            return (_extent(target, ranks)[0],) * 2
        case App("diag"):
            return True, True
        case App(head, (inner, *_)) if head in _SAME_AS_FIRST or head == "softmax":
            return _extent(inner, ranks)
    return _SCALAR
