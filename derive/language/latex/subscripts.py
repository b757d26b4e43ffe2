"""Decide which subscripts are indices and which are part of a name.

A subscript is an index where something counts with it: a sum, a Kronecker delta, a case.
Otherwise `x_1` and `x_n` are simply two variables, which is the more general reading.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator

from derive.language.expression import DERIVATIVES, App, Expr, Num, Var, app, head_of, walk
from derive.language.latex.drafts import rebuilt, rewritten

Family = tuple[str, int]  # a name and its number of subscripts


def flat_name(entry: Expr) -> str:
    parts = (str(part) for part in entry.children)
    return "_".join(part if part.replace("_", "").isalnum() else f"({part})" for part in parts)


def with_deltas(expr: Expr) -> Expr:
    """Read `\\delta_{ij}` as Kronecker's."""

    def change(node: Expr) -> Expr:
        match node:
            case App("index", (Var("delta"), one, other)) if one.names or other.names:
                return app("KroneckerDelta", one, other)
        return node

    return rewritten(expr, change)


def resolve_subscripts(expr: Expr, entries: Collection[Family] = ()) -> Expr:
    """`entries` are known to be indexed, and to belong to the bare symbol of the same name."""
    indexed = _indexed(expr) | set(entries)
    arities = defaultdict(set)
    for name, arity in indexed:
        arities[name].add(arity)
    bare = set(bare_names(expr))

    def visit(node: Expr) -> Expr:
        match node:
            case App("index", (Var(name), *indices)):
                if (name, len(indices)) not in indexed:
                    return Var(flat_name(node), span=node.span)
                clashes = name in bare or len(arities[name]) > 1
                if clashes and (name, len(indices)) not in entries:
                    name += "_" * len(indices)
                return App("index", (Var(name), *map(visit, indices)), span=node.span)
        return rebuilt(node, map(visit, node.children))

    return visit(expr)


def bare_names(expr: Expr) -> Iterator[str]:
    if isinstance(expr, Var):
        yield expr.name
    for child in expr.children[head_of(expr) == "index" and isinstance(expr.children[0], Var) :]:
        yield from bare_names(child)


def _indexed(expr: Expr) -> set[Family]:
    counters: set[str] = set()
    uses: dict[Family, set[tuple[Expr, ...]]] = defaultdict(set)
    varied: set[Family] = set()
    for node in walk(expr):
        match node:
            case App("Sum" | "Product", (_, Var(name), *_)):
                counters.add(name)
            case App("KroneckerDelta"):
                counters |= node.names
            case App("Piecewise", pieces):
                equalities = (case for case in pieces[1::2] if head_of(case) in ("=", "!="))
                counters.update(*(case.names for case in equalities))
            case App("index", (Var(name), *indices)):
                uses[name, len(indices)].add(tuple(indices))
            case App(head, (_, App("index", (Var(name), *indices)), *_)) if head in DERIVATIVES:
                varied.add((name, len(indices)))

    def counts(family: Family) -> bool:
        parts = [part for indices in uses[family] for part in indices]
        # By `x_j`, the derivative of `x_i` depends on whether the two are the same entry.
        lettered = [use for use in uses[family] if not all(isinstance(p, Num) for p in use)]
        return any(part.names & counters for part in parts) or (
            family in varied and len(lettered) > 1
        )

    return set(filter(counts, uses))
