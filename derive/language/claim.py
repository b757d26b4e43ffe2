"""A claim: a relation between two sides, over a domain."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from derive.errors import InputError
from derive.language.definitions import Definition, expand, function_names
from derive.language.domain import Domain, is_declaration
from derive.language.expression import (
    BINDERS,
    INTEGERS,
    App,
    Call,
    Expr,
    Var,
    app,
    walk,
)
from derive.language.meaning import constant
from derive.language.parser import parse_conditions, parse_relation
from derive.language.shapes import ShapeError, notation_hint, shape_of
from derive.language.tokens import plain_name


@dataclass(frozen=True)
class Claim:
    """A claim as written. `text` is what the spans of its nodes point into, if anything.

    In a condition an index means "every index", unless it is a size or one of the `fixed` names.
    """

    left: Expr
    relation: str
    right: Expr
    domain: Domain = field(default_factory=Domain)
    definitions: tuple[Definition, ...] = ()
    text: str | None = field(default=None, compare=False)
    fixed: frozenset[str] = frozenset()

    @property
    def statement(self) -> App:
        return App(self.relation, (self.left, self.right))

    def __str__(self) -> str:
        return self.text or str(self.statement)

    def assuming(self, *conditions: Expr) -> "Claim":
        return replace(self, domain=self.domain.also(*conditions))

    @cached_property
    def explicit(self) -> "Claim":
        """The form that both checks take; raises InputError if the claim makes no sense.

        Definitions are unfolded, a condition on `x[i]` is wrapped in `forall`, and the domain
        says that sizes and indices are whole numbers.
        """
        left, right = (expand(side, self.definitions) for side in (self.left, self.right))
        conditions = [expand(c, self.definitions) for c in self.domain.conditions]
        statement = App(self.relation, (left, right))
        domain, fixed = _explicit_domain(statement, Domain().also(*conditions), self.fixed)
        _validate(statement, domain, self.text)
        return Claim(left, self.relation, right, domain, fixed=fixed)


def read_domain(where: str | Iterable[str], functions: Iterable[str] = ()) -> Domain:
    texts = [where] if isinstance(where, str) else list(where)
    declared = re.findall(r"((?:\w+\s*,\s*)*\w+)\s*:", "\n".join(texts))
    known = {*functions, *(plain_name(n) for names in declared for n in re.findall(r"\w+", names))}
    return Domain().also(*(part for text in texts for part in parse_conditions(text, known)))


def read_claim(
    text: str, where: str | Iterable[str] = (), definitions: Iterable[Definition] = ()
) -> Claim:
    definitions = tuple(definitions)
    domain = read_domain(where, function_names(definitions))
    relation = parse_relation(text, function_names(definitions) | domain.functions)
    left, right = relation.args
    claim = Claim(left, relation.head, right, domain, definitions, text)
    _ = claim.explicit  # so that a mistake is reported now
    return claim


def sequences(expr: Expr, domain: Domain) -> dict[str, int]:
    """The indexed names that are not declared arrays, each with its number of indices."""
    return {name: len(indices) for name, indices in _entries(expr) if name not in domain.shapes}


def _entries(expr: Expr) -> Iterator[tuple[str, list[Expr]]]:
    for node in walk(expr):
        match node:
            case App("index", (Var(name), *indices)):
                yield name, indices


def _free_in(expr: Expr, heads: set[str], first: int) -> Iterator[Expr]:
    """The arguments, from the `first` on, of each operation in `heads`, less bound variables."""
    if isinstance(expr, App) and expr.head in heads:
        yield from expr.args[first:]
    bound = expr.args[1].names if isinstance(expr, App) and expr.head in BINDERS else frozenset()
    for position, child in enumerate(expr.children):
        found = _free_in(child, heads, first)
        yield from (part for part in found if position or not part.names & bound)


def _whole_names(part: Expr) -> frozenset[str]:
    """The `n` of `n` or `2*n - 1`, but not the `x` of `floor(x)`."""
    return part.names if part.heads <= {"+", "*", "neg"} else frozenset()


def _explicit_domain(
    statement: App, domain: Domain, fixed: frozenset[str]
) -> tuple[Domain, frozenset[str]]:
    everything = app("and", statement, *domain.conditions)
    limits = frozenset().union(*map(_whole_names, _free_in(everything, {"Sum", "Product"}, 2)))
    dimensions = frozenset().union(
        *map(_whole_names, _free_in(everything, {"R", "Sym", "SPD", "eye"}, 0))
    )
    fixed |= limits | dimensions
    conditions = [_for_every_index(c, fixed) for c in domain.conditions]
    with_indices = app("and", statement, *conditions)
    indices = frozenset().union(*map(_whole_names, _free_in(with_indices, {"index"}, 1)))
    # A limit is at least 1 unless the author has said what it may be.
    bounded = {name for c in conditions if (name := _bounded_below(c))}
    sizes = dimensions | (limits - bounded - domain.integers)
    whole = (app("in", Var(name), INTEGERS) for name in sorted(limits | dimensions | indices))
    positive = (app(">=", Var(name), 1) for name in sorted(sizes))
    return Domain().also(*conditions, *whole, *positive), fixed


def _bounded_below(condition: Expr) -> str | None:
    match condition:
        case App(">" | ">=" | "=", (Var(name), other)) if not other.names:
            return name
        case App("<" | "<=" | "=", (other, Var(name))) if not other.names:
            return name
        case App("in", (Var(name), App("set"))):
            return name
    return None


def _for_every_index(condition: Expr, sizes: frozenset[str]) -> Expr:
    indices = {part.name for part in _free_in(condition, {"index"}, 1) if isinstance(part, Var)}
    for name in sorted(indices - sizes):
        condition = app("forall", condition, Var(name))
    return condition


def _validate(statement: App, domain: Domain, text: str | None) -> None:
    everything = app("and", statement, *domain.constraints)
    for node in walk(everything):
        if isinstance(node, App) and node.head == "**":
            constant(node)  # refuses a tower of powers
        if isinstance(node, Call) and (node.name not in domain.functions or len(node.args) != 1):
            raise InputError(f"{node} is not a call of a declared function of one argument")
    _validate_declarations(domain)
    _validate_sequences(everything, domain)
    _validate_sets(statement)
    for part in (statement, *domain.constraints):
        try:
            shape_of(part, domain.shapes)
        except ShapeError as error:
            span = error.culprit.span if part is statement else None
            hint = notation_hint(error.culprit, domain.shapes)
            raise InputError(error.message + hint, text, span and span[0]) from None


def _validate_declarations(domain: Domain) -> None:
    for condition in domain.conditions:
        match condition:
            case App("in", (Var(name), App("R" | "Sym" | "SPD" as kind, sizes))):
                shape = sizes if kind == "R" else sizes * 2
                if shape != domain.shapes.get(name, ()):
                    raise InputError(f"{name} is declared with two different shapes")
                values = [value for value in map(constant, sizes) if value is not None]
                if len(shape) > 2 or any(value < 1 or value.denominator > 1 for value in values):
                    raise InputError(f"{condition}: an array has one or two whole, positive sizes")
            case App("in", (_, App("R", ()))):
                pass
            case App("independent", (one, other)) if one == other:
                raise InputError(f"{condition}: independence is of two different variables")
            case _ if any(
                is_declaration(node) and node.children[1:] != (app("R"),) and node.heads & _ARRAYS
                for node in walk(condition)
            ):
                raise InputError(f"{condition}: only a name can be declared as an array")


_ARRAYS = {"R", "Sym", "SPD"}


def _validate_sequences(expr: Expr, domain: Domain) -> None:
    ranks = sequences(expr, domain)
    for name, indices in _entries(expr):
        if len(indices) != ranks.get(name, len(indices)):
            raise InputError(f"{name} is used with different numbers of indices; declare its shape")
    if bare := sorted(_bare_names(expr) & ranks.keys()):
        name = bare[0]
        raise InputError(f"{name} is used with and without an index; declare '{name} in R^n'")


def _bare_names(expr: Expr) -> frozenset[str]:
    match expr:
        case Var(name):
            return frozenset({name})
        case App("index", (Var(), *indices)):
            return frozenset().union(*map(_bare_names, indices))
        case App("argmin" | "argmax", (body, _)):
            return _bare_names(body)
    return frozenset().union(*map(_bare_names, expr.children))


def _validate_sets(statement: App) -> None:
    sets = {"argmin", "argmax"}
    if not statement.heads & sets:
        return
    for side in statement.args:
        is_set = isinstance(side, App) and side.head in sets and not side.args[0].heads & sets
        if not is_set or statement.head != "=":
            raise InputError("argmin and argmax are sets: one can only be equal to another")
