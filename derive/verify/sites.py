"""The places in a claim where an edit makes sense."""

from collections.abc import Iterator
from dataclasses import dataclass

from derive.language.claim import Claim
from derive.language.expression import (
    BINDERS,
    DERIVATIVES,
    RELATIONS,
    Call,
    Expr,
    Path,
    Var,
    head_of,
    holds_value,
    places,
)

MAX_BORROWED = 12


@dataclass(frozen=True)
class Site:
    """A node, and what an edit of it may draw on."""

    node: Expr
    parent: str  # its head, or "call"
    symbols: tuple[Expr, ...]  # the variables and entries that have a meaning here
    parts: tuple[Expr, ...]  # small expressions from elsewhere in the claim
    arrays: frozenset[str]
    is_operand: bool  # of a derivative, an integral or a limit


def sites(claim: Claim) -> Iterator[tuple[Path, Site]]:
    statement, domain = claim.statement, claim.domain
    nodes = dict(places(statement))
    sizes = [size for shape in domain.shapes.values() for size in shape]
    indexed = {node.children[0] for node in nodes.values() if head_of(node) == "index"}
    symbols = [
        node
        for node in dict.fromkeys((*nodes.values(), *sizes))
        if head_of(node) == "index"
        or (isinstance(node, Var) and (node not in indexed or node.name in domain.shapes))
    ]
    parts = [n for n in dict.fromkeys(nodes.values()) if 1 < n.size <= 6 and _is_value(n)]
    parts = [part for part in parts if part not in symbols and head_of(part) != "neg"]
    parts.sort(key=lambda part: part.size)
    arrays = frozenset(domain.shapes)
    free = statement.names.union(*(size.names for size in sizes))
    for path, node in nodes.items():
        if not path or not _is_value(node):
            continue
        parent = nodes[path[:-1]]
        if _is_fixed(parent, path[-1]):
            continue
        above = [nodes[path[:depth]] for depth in range(len(path)) if path[depth] == 0]
        known = free.union(*(n.children[1].names for n in above if head_of(n) in BINDERS))
        is_operand = any(head_of(n) in {*DERIVATIVES, "Integral", "Limit"} for n in above)
        near, borrowed = (
            tuple(item for item in items if item.names <= known)[:MAX_BORROWED]
            for items in (symbols, parts)
        )
        head = "call" if isinstance(parent, Call) else head_of(parent)
        yield path, Site(node, head, near, borrowed, arrays, is_operand)


def _is_value(node: Expr) -> bool:
    return head_of(node) not in {*RELATIONS, "and", "or", "not", "in", "true", "set", "Z", "oo"}


def _is_fixed(parent: Expr, position: int) -> bool:
    """The `x` of `x[i]`, the variable of a sum or a derivative, and an order are not values."""
    is_label = (head_of(parent), position) in {("index", 0), ("diff", 2)}
    return is_label or not holds_value(parent, position)
