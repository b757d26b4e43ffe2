"""Find a pattern in a line, whatever the order of terms and factors.

A match only proposes the next line, which is then checked like any other.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, islice

from derive.derivation.rules.terms import alike, negated, signed, split_sign
from derive.language.expression import (
    BINDERS,
    App,
    Call,
    Expr,
    Path,
    Var,
    fresh,
    holds_value,
    joined,
    node_at,
    places,
    replace_at,
    substitute,
)

MAX_GROUPS = 500

Values = Mapping[str, Expr]


@dataclass(frozen=True)
class Found:
    """A match at `path` in `line`, which has been bracketed so that the match is one node."""

    line: Expr
    path: Path
    node: Expr
    values: Values


def find(
    pattern: Expr, line: Expr, variables: Collection[str] = (), within: Path = ()
) -> Found | None:
    """The first match, outermost first. It may be a part of a longer sum or product."""
    for path, node in places(node_at(line, within), within):
        if not is_value(line, path):
            continue
        if (found := find_here(pattern, node, variables)) is not None:
            whole = replace_at(line, path, found.line)
            return Found(whole, path + found.path, found.node, found.values)
    return None


def find_here(pattern: Expr, node: Expr, variables: Collection[str] = ()) -> Found | None:
    if (values := match(pattern, node, variables)) is not None:
        return Found(node, (), node, values)
    if not (isinstance(node, App) and isinstance(pattern, App) and node.head == pattern.head):
        return None
    if node.head not in {"+", "*"} or len(node.args) <= len(pattern.args):
        return None
    for chosen in islice(combinations(range(len(node.args)), len(pattern.args)), MAX_GROUPS):
        group = App(node.head, tuple(node.args[position] for position in chosen))
        if (values := match(pattern, group, variables)) is not None:
            kept = (p for p in range(len(node.args)) if p not in chosen[1:])
            parts = tuple(group if p == chosen[0] else node.args[p] for p in kept)
            return Found(App(node.head, parts), chosen[:1], group, values)
    return None


def is_value(line: Expr, path: Path) -> bool:
    """False for the variable of a binder or of a derivative."""
    return not path or holds_value(node_at(line, path[:-1]), path[-1])


def match(pattern: Expr, expr: Expr, variables: Collection[str] = ()) -> Values | None:
    """Values of the variables that turn the pattern into `expr`."""
    return next(_Matcher(variables).match(pattern, expr, {}), None)


@dataclass(frozen=True)
class _Matcher:
    variables: Collection[str]

    def is_open(self, pattern: Expr, values: Values) -> bool:
        return (
            isinstance(pattern, Var)
            and pattern.name in self.variables
            and pattern.name not in values
        )

    def match(self, pattern: Expr, expr: Expr, values: Values) -> Iterator[Values]:
        if all(name in values for name in pattern.names if name in self.variables):
            yield from [values] * alike(substitute(pattern, values), expr)
            return
        if self.is_open(pattern, values):
            yield {**values, str(pattern): expr}
            return
        (wanted, pattern), (negative, expr) = split_sign(pattern), split_sign(expr)
        if self.is_open(pattern, values):
            yield {**values, str(pattern): signed(wanted != negative, expr)}
        elif wanted == negative:
            yield from self.same_head(pattern, expr, values)
        elif isinstance(expr, App) and expr.head in {"*", "/"}:
            # A variable among the factors may take the sign.
            moved = App(expr.head, (negated(expr.args[0]), *expr.args[1:]))
            yield from self.same_head(pattern, moved, values)

    def same_head(self, pattern: Expr, expr: Expr, values: Values) -> Iterator[Values]:
        match pattern, expr:
            case App("+" | "*" as head, parts), App(other, given) if head == other:
                ordered = sorted(parts, key=lambda part: self.is_open(part, values))
                yield from self.any_order(head, ordered, list(given), values)
            case App(head, (body, Var(name), *limits)), App(other, (inner, Var(bound), *ends)) if (
                head == other and head in BINDERS
            ):
                common = fresh("#", pattern.names | expr.names)
                wanted = [substitute(body, {name: common}), *limits]
                found = self.in_order(wanted, [substitute(inner, {bound: common}), *ends], values)
                for new in found:
                    if not any(common.name in new[key].names for key in new.keys() - values.keys()):
                        yield new
            case App(head, parts), App(other, given) if head == other:
                yield from self.in_order(list(parts), list(given), values)
            case Call(name, parts, primes), Call(other, given, n) if (name, primes) == (other, n):
                yield from self.in_order(list(parts), list(given), values)

    def in_order(self, parts: list[Expr], given: list[Expr], values: Values) -> Iterator[Values]:
        if len(parts) != len(given):
            return
        if not parts:
            yield values
            return
        for found in self.match(parts[0], given[0], values):
            yield from self.in_order(parts[1:], given[1:], found)

    def any_order(
        self, head: str, parts: list[Expr], given: list[Expr], values: Values
    ) -> Iterator[Values]:
        if len(parts) == 1 and given:  # the last variable takes what is left
            if len(given) == 1 or isinstance(parts[0], Var):
                yield from self.match(parts[0], joined(head, given), values)
            return
        # `a - b` should match `x - y` as it is written, before it matches as `-y - (-x)`.
        sign = split_sign(parts[0])[0]
        for position, candidate in sorted(
            enumerate(given), key=lambda c: split_sign(c[1])[0] != sign
        ):
            for found in self.match(parts[0], candidate, values):
                rest = given[:position] + given[position + 1 :]
                yield from self.any_order(head, parts[1:], rest, found)
