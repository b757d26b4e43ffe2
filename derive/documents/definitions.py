"""Definitions as documents make them, and their unfolding.

They are looser than those of a derivation: `p(x)` and `p(y)` are different functions, `J(w)` is
later called `J`, the `n` of `a_n` is no parameter, and `s^2` may be defined without `s`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from derive.documents.sides import Side
from derive.language.expression import (
    BINDERS,
    DERIVATIVES,
    MOMENTS,
    ONE,
    App,
    Call,
    Expr,
    Num,
    Var,
    app,
    fresh,
    head_of,
    substitute,
    walk,
)
from derive.language.latex.arrays import is_identity
from derive.language.latex.drafts import UNSAID, family, placed, rebuilt, unplaced
from derive.language.latex.notation import Doubt

MAX_NODES = 300  # that unfolding may add to a step
MAX_DEPTH = 6
DENSITIES = frozenset({"p", "q", "P", "Q", "Pr", "P_bb", "pi"})
_COUNTERS = frozenset("ijkl")
_NAMING = DERIVATIVES | MOMENTS | {"index", "**"}

Trail = tuple["Definition", ...]
Wanted = Callable[["Definition", bool], bool]  # also told whether the use is differentiated


def stems(expr: Expr) -> set[str]:
    """The names of its symbols and functions."""
    return {node.name for node in walk(expr) if isinstance(node, Var | Call)}


def is_constant(expr: Expr) -> bool:
    """A number, an identity matrix, or a vector such as `0_n`."""
    is_filled = head_of(expr) == "index" and isinstance(expr.children[0], Num)
    return not stems(expr) or is_identity(expr) or is_filled


def is_slope(expr: Expr) -> bool:
    return head_of(expr) in DERIVATIVES or (isinstance(expr, Call) and expr.primes > 0)


def is_name(expr: Expr) -> bool:
    """Whether it is something that `=` can define: `J`, `p_k`, `f(x)` or `s^2`."""
    match expr:
        case App("**", (base, Num(2))):
            return bool(family(base))
    return bool(family(expr)) or isinstance(expr, Call)


def recurs(name: Expr, value: Expr) -> bool:
    """Whether a value speaks of the name itself, as an update or a recurrence does."""
    if not isinstance(name, Call):
        return (name.children[0] if head_of(name) == "**" else name) in set(walk(value))
    shape = (name.name, name.primes, name.args[1:])
    calls = (node for node in walk(value) if isinstance(node, Call))
    if name.name in DENSITIES and not name.args[1:]:
        return name in calls
    return any((call.name, call.primes, call.args[1:]) == shape for call in calls)


@dataclass(frozen=True, eq=False)
class Definition:
    left: Expr
    value: Side | None  # None if it cannot be read: it still ends the definition before it
    clock: int
    line: int
    is_derived: bool = False  # the author's own result for something that has a value already
    is_stated: bool = False  # by a theorem, before its proof
    is_reversed: bool = False  # the name came last, so it may be a result rather than a new name
    is_stretched: bool = False

    @cached_property
    def name(self) -> str:
        return leading_name(self.left)

    @cached_property
    def is_particular(self) -> bool:
        """`x = 1` is often an example or a solution, and says nothing of the next x."""
        is_number = family(self.left) and self.value and not stems(self.value.read())
        return self.is_reversed or bool(is_number)

    @property
    def arguments(self) -> tuple[Expr, ...]:
        return tuple(map(unplaced, self.left.children)) if isinstance(self.left, Call) else ()

    @cached_property
    def parameters(self) -> frozenset[str]:
        body = self.value.read() if self.value else self.left
        indices = {n for node in walk(body) for n in _subscripts(node)} | _COUNTERS
        own = {name for node in walk(self.left) for name in _subscripts(node)}
        # The p of H(p) = -sum p(x) log p(x) is no number, and nothing can be put in its place.
        values = body.names - {node.name for node in walk(body) if isinstance(node, Call)}
        symbols = {argument.name for argument in self.arguments if isinstance(argument, Var)}
        return frozenset(own & indices & set("ijklmt") | symbols & values)

    def stretched(self) -> "Definition | None":
        """A looser use that authors make of it: `p(z)` by `p(x)`, or `w` by `w_hat`."""
        if self.name in DENSITIES and self.parameters:
            return replace(self, is_derived=True, is_stretched=True)
        if not self.name.endswith("_hat") or not family(self.left):
            return None
        left = substitute(self.left, {self.name: Var(self.name.removesuffix("_hat"))})
        return replace(self, left=left, is_derived=True, is_stretched=True)

    def match(self, use: Expr) -> dict[str, Expr] | None:
        """The values of the parameters, if `use` is a use of this definition."""
        values: dict[str, Expr] = {}
        return values if self._fits(self.left, use, values) else None

    def _fits(self, pattern: Expr, use: Expr, values: dict[str, Expr]) -> bool:
        match pattern, use:
            case Var(name), _ if name in self.parameters:
                # A density is named by its arguments: p(x) says nothing of p(y).
                foreign = use.names and not any(n.split("_")[0] == name for n in use.names)
                is_event = bool(use.heads & {"=", "<", "<=", ">", ">="})
                is_named = (
                    self.name in DENSITIES and not self.is_stretched and name not in _COUNTERS
                )
                if is_event or (foreign and is_named):
                    return False
                return values.setdefault(name, use) == use
            case Call(), Call():
                labels = zip(pattern.labels, use.labels, pattern.args, strict=False)
                if (pattern.name, pattern.primes) != (use.name, use.primes) or any(
                    ours != theirs and (ours or theirs.lower() != str(argument).lower())
                    for ours, theirs, argument in labels
                ):
                    return False
                if [mark == "," for mark in pattern.marks] != [mark == "," for mark in use.marks]:
                    return False
            case App(), App() if pattern.head == use.head:
                pass
            case _:
                return pattern == use
        return len(pattern.children) == len(use.children) and all(
            self._fits(*pair, values) for pair in zip(pattern.children, use.children, strict=True)
        )

    def unfold(self, use: Expr, unusual: frozenset[Doubt] = frozenset()) -> Expr | None:
        """What `use` stands for; `use` itself if that could not be read."""
        body = self.value.bare(unusual) if self.value else use
        if (values := self.match(use)) is not None:
            return substitute(body, {name: unplaced(value) for name, value in values.items()})
        match self.left, use:
            case Call(name, _, 0), Var() if use.name == name and name not in DENSITIES:
                return body if name not in body.names else None
            case Var(name), Call(_, arguments, 0) if use.name == name and name not in DENSITIES:
                return body if all(a.names and a.names <= body.names for a in arguments) else None
            case Call(name, (Var() as x,), low), Call(_, (at,), high) if use.name == name:
                if high > low:
                    t = x if x == at else fresh("t", body.names | at.names)
                    slope = app("diff", substitute(body, {x.name: t}), t, high - low)
                    return slope if t == at else app("Subs", slope, t, unplaced(at))
            case App("diff", (inner, x, Num(1))), App("diff", (same, by, Num(2))):
                return app("diff", body, x, ONE) if (inner, x) == (same, by) else None
            case App("**", (base, Num(2))), _ if base == use:
                return app("sqrt", body)
        return None


def _subscripts(node: Expr) -> frozenset[str]:
    parts = node.children[1:] if head_of(node) == "index" else ()
    return frozenset().union(*(part.names for part in parts))


def leading_name(expr: Expr) -> str:
    """What a definition of it is filed under: the first name of `f(x)`, `s^2` or `E[X + Y]`."""
    if isinstance(expr, App) and expr.head not in _NAMING:
        return ""
    return next((node.name for node in walk(expr) if isinstance(node, Var | Call)), "")


class Unfolder:
    """Replaces uses by their values, and remembers which definitions it used."""

    def __init__(self, definitions: Iterable[Definition], unusual: frozenset[Doubt]) -> None:
        self.by_name: dict[str, list[Definition]] = {}
        for definition in definitions:
            self.by_name.setdefault(definition.name, []).append(definition)
        self.unusual = unusual
        self.found: dict[Expr, tuple[Definition, Expr] | None] = {}

    def lookup(self, use: Expr) -> tuple[Definition, Expr] | None:
        """The newest definition that fits decides, even if it has no readable value."""
        if not (candidates := self.by_name.get(leading_name(use))):
            return None
        if use not in self.found:
            values = ((d, d.unfold(use, self.unusual)) for d in candidates)
            first = next(((d, value) for d, value in values if value is not None), None)
            self.found[use] = first if first and first[0].value else None
        return self.found[use]

    def unfold(self, expr: Expr, wanted: Wanted) -> tuple[Expr, tuple[Definition, ...]]:
        used: dict[Definition, None] = {}
        room = MAX_NODES

        def visit(node: Expr, bound: frozenset[str], trail: Trail, varying: bool) -> Expr:
            nonlocal room
            is_free = not family(node) or leading_name(node) not in bound
            if is_free and (found := self.lookup(node)) and found[0] not in trail:
                definition, value = found
                if len(trail) < MAX_DEPTH and value.size < room and wanted(definition, varying):
                    used[definition], room = None, room - value.size
                    return placed(visit(value, bound, (*trail, definition), varying), node.span)
            head, children = head_of(node), list(node.children)
            if head in BINDERS | DERIVATIVES:
                if children[1] == UNSAID and (function := self.lookup(children[0])):
                    only, *others = function[0].arguments or (UNSAID,)
                    children[1] = UNSAID if others else only
                target = children[1]
                own = {leading_name(target)} if family(target) else target.names
                children[0] = visit(children[0], bound | own, trail, varying or head in DERIVATIVES)
                if (head, len(children)) == ("Integral", 4) or head in ("Limit", "Subs"):
                    children[2:] = (visit(limit, bound, trail, varying) for limit in children[2:])
            elif not family(node):
                children = [visit(child, bound, trail, varying) for child in children]
            return rebuilt(node, children)

        return visit(expr, frozenset(), (), False), tuple(used)
