"""What is in force at one place in a derivation, and the reading of lines under it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import Any

from derive.derivation.statements import Statement
from derive.errors import InputError
from derive.language.claim import Claim, read_domain
from derive.language.definitions import Definition, expand, function_names, read_definition
from derive.language.domain import Domain, is_declaration
from derive.language.expression import (
    BINDERS,
    DERIVATIVES,
    INTEGERS,
    ONE,
    RELATIONS,
    TRUE,
    ZERO,
    App,
    Call,
    Expr,
    Var,
    app,
    occurrences,
)
from derive.language.parser import parse_expression, parse_relation

Line = Any  # claim text, a number or a SymPy expression
Where = Any  # a condition as text or as a SymPy relation, or several


def text_of(line: Line) -> str:
    if isinstance(line, str | int | float | Expr):
        return str(line)
    if not hasattr(line, "free_symbols"):
        raise InputError(f"expected text or a SymPy expression, not {type(line).__name__}")
    from derive.language.symbolic import from_sympy

    return str(from_sympy(line))


@dataclass(frozen=True)
class Setting:
    """`implied` has what earlier lines say without words, such as that `n` is a whole number."""

    stated: Domain = field(default_factory=Domain)
    implied: Domain = field(default_factory=Domain)
    sizes: frozenset[str] = frozenset()  # of those lines: `x[n] > 0` is about one entry
    definitions: tuple[Definition, ...] = ()
    assumptions: tuple[Statement, ...] = ()
    results: Mapping[str, Any] = field(default_factory=dict)  # what can be cited, by name

    @cached_property
    def functions(self) -> frozenset[str]:
        return function_names(self.definitions) | self.stated.functions

    def read(self, line: Line) -> Expr:
        return parse_expression(text_of(line), self.functions)

    def read_relation(self, line: Line) -> App:
        return parse_relation(text_of(line), self.functions)

    def read_conditions(self, where: Where) -> tuple[Expr, ...]:
        several = where if isinstance(where, list | tuple) else [where]
        return read_domain(map(text_of, several), self.functions).conditions

    @cached_property
    def unfolded(self) -> Callable[[Expr], Expr]:
        return lru_cache(256)(partial(expand, definitions=self.definitions))

    def definition(self, name: str) -> Definition | None:
        return next((known for known in self.definitions if known.name == name), None)

    def assuming(self, *conditions: Expr) -> Setting:
        return replace(self, stated=self.stated.also(*conditions)) if conditions else self

    def defining(self, line: Line) -> Setting:
        definition = read_definition(text_of(line), self.functions)
        if earlier := self.definition(definition.name):
            raise InputError(f"{earlier.left} is defined already, as {earlier.body}")
        setting = replace(self, definitions=(*self.definitions, definition))
        setting.unfolded(definition.left)  # refuses a circle
        return setting

    def after(self, line: Expr) -> Setting:
        """With what `line` implies. Raises InputError if it makes no sense here."""
        self._demand_arguments(line)
        is_relation = isinstance(line, App) and line.head in RELATIONS
        left, right = line.children if is_relation else (line, line)
        explicit = self._whole(left, right).explicit
        stated = {self.unfolded(condition) for condition in self.stated.conditions}
        implied = Domain().also(
            *(c for c in explicit.domain.conditions if _is_implicit(c) and c not in stated)
        )
        new = replace(self, implied=implied, sizes=explicit.fixed)
        return self if (implied, new.sizes) == (self.implied, self.sizes) else new

    def _demand_arguments(self, line: Expr) -> None:
        """On paper `dL/df` leaves them out. Here a bare `L` would be a constant, of slope 0."""
        for body, target, *_ in (node.children for node in occurrences(line, *DERIVATIVES)):
            for name in sorted(body.names & self.functions):
                if (known := self.definition(name)) and not target.names & body.names:
                    raise InputError(f"{name} is a function: write {known.left}")

    def _whole(self, left: Expr, right: Expr) -> Claim:
        domain = self.stated.also(*self.implied.conditions)
        return Claim(left, "=", right, domain, self.definitions, fixed=self.sizes)

    @cached_property
    def domain(self) -> Domain:
        """Every condition, in explicit form."""
        return self._whole(ZERO, ZERO).explicit.domain

    def claim(
        self, statement: App, *others: Expr, given: Expr = TRUE, text: str | None = None
    ) -> Claim:
        """A claim under the conditions that bear on it, on the `others` or on a `given` line.

        The rest would only slow the search and clutter a counterexample.
        """
        left, right = statement.args
        bearing = self.bearing_on([statement, given, *others], self.domain.conditions)
        domain = Domain(bearing) if given == TRUE else Domain(bearing).also(given)
        # These conditions say "every index" where they mean it, and a line never does.
        fixed = self.sizes | self.unfolded(given).names
        claim = Claim(left, statement.head, right, domain, self.definitions, text, fixed)
        _ = claim.explicit  # so that a mistake is reported now
        return claim

    def bearing_on(self, lines: Iterable[Expr], conditions: Iterable[Expr]) -> tuple[Expr, ...]:
        """The conditions that share a name with the lines, directly or through one another."""
        unfolded = [self.unfolded(line) for line in lines]
        names = frozenset().union(*(_names(line) | line.names for line in unfolded))
        waiting = {condition: self.unfolded(condition) for condition in conditions}
        everything = tuple(waiting)
        while found := [c for c, meaning in waiting.items() if _bears(meaning, names)]:
            names = names.union(*(_names(waiting.pop(condition)) for condition in found))
        return tuple(condition for condition in everything if condition not in waiting)

    def assumed_by(self, claim: Claim) -> tuple[Statement, ...]:
        if not self.assumptions:
            return ()
        kept = set(self.bearing_on([claim.statement], self.stated.conditions))
        return tuple(a for a in self.assumptions if kept.intersection(a.conditions))


def _is_implicit(condition: Expr) -> bool:
    subject = condition.children[0] if condition.children else None
    forms = (app("in", subject, INTEGERS), app(">=", subject, ONE)) if subject else ()
    return isinstance(subject, Var) and condition in forms


@lru_cache(4096)
def _names(expr: Expr) -> frozenset[str]:
    """Variables and functions, less a name that is only an index: `x[i] > 0` is not about `i`."""
    match expr:
        case Var(name):
            return frozenset({name})
        case App("index", (base, *indices)):
            return _names(base).union(*(_names(i) for i in indices if not isinstance(i, Var)))
        case App(head, (body, variable, *limits)) if head in BINDERS - {"argmin", "argmax"}:
            return (_names(body) - variable.names).union(*map(_names, limits))
    own = frozenset({expr.name} if isinstance(expr, Call) else ())
    return own.union(*map(_names, expr.children))


def _bears(condition: Expr, names: frozenset[str]) -> bool:
    declares_shape = is_declaration(condition) and "in" in condition.heads
    about = _names(condition.children[0] if declares_shape else condition)
    return not about or bool(about & names)
