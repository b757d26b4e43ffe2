"""A domain, and what can be shown in it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from derive.language.domain import Domain
from derive.language.expression import (
    BINDERS,
    INTEGERS,
    MOMENTS,
    RELATIONS,
    TRUE,
    App,
    Expr,
    Var,
    app,
    fresh,
    negation,
    substitute,
    walk,
    with_children,
)
from derive.language.shapes import shape_of
from derive.prover.algebra.facts import learn_domain
from derive.prover.algebra.field import Field, Hints, Restart
from derive.prover.algebra.ratios import Stuck
from derive.prover.algebra.reading import read
from derive.prover.algebra.solver import MAX_WORK, Solver
from derive.prover.algebra.trees import factored_tree
from derive.prover.definedness import Part, necessities, of_every_entry, parts

MAX_STEPS = 1_500  # normal forms that one question may take, its parts included
MAX_RESTARTS = 40
MAX_NESTING = 40
MAX_TACTICS = 4  # running one inside another

T = TypeVar("T")


@dataclass
class Search:
    """What the scopes of one proof share."""

    solver: Solver = field(default_factory=Solver)
    hints: Hints = field(default_factory=Hints)
    notes: list[str] = field(default_factory=list)
    suspects: list[dict] = field(default_factory=list)
    steps: int = 0
    nesting: int = 0
    tactics: int = 0  # how many are running, one inside another

    def begin(self) -> None:
        """A question that is not part of another gets a budget of its own."""
        if not self.nesting:
            self.steps = self.solver.work = 0

    @property
    def is_spent(self) -> bool:
        over = self.steps > MAX_STEPS or self.solver.work > MAX_WORK
        return over or self.nesting > MAX_NESTING


class Scope:
    """The oracle for one domain. Every answer of False means only "not shown"."""

    def __init__(self, domain: Domain, search: Search | None = None) -> None:
        self.domain, self.search = domain, search or Search()
        self._hints = self.search.hints.narrowed()
        self._field: Field | None = None
        self._answers: dict[Expr, list[str] | None] = {}
        self._narrower: dict[Domain, Scope] = {}

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(condition.names for condition in self.domain.conditions))

    def assuming(self, *conditions: Expr) -> Scope:
        domain = self.domain.also(*(condition for condition in conditions if condition != TRUE))
        if len(domain.conditions) == len(self.domain.conditions):
            return self
        if domain not in self._narrower:
            self._narrower[domain] = narrower = self.within(domain)
            narrower._hints = self._hints.narrowed()
        return self._narrower[domain]

    def within(self, domain: Domain) -> Scope:
        """Another domain, with the same budget and notes."""
        return Scope(domain, self.search)

    def inside(self, part: Part) -> Scope:
        """Where a part is evaluated. Its index must be a name that this scope does not have."""
        whole = app("in", part.index, INTEGERS) if part.index else TRUE
        return self.assuming(whole).in_case(part.guard, part.expr)

    def in_case(self, case: Expr, goal: Expr) -> Scope:
        """Assume what holds at only some entries or outcomes, unless the goal sees the others."""
        is_one_outcome = case.names & self.domain.random and goal.heads & MOMENTS
        return self if is_one_outcome or self.has_shape(case) else self.assuming(case)

    def has_shape(self, expr: Expr) -> bool:
        return bool(self.domain.shapes) and bool(shape_of(expr, self.domain.shapes))

    def note(self, method: str) -> None:
        self.search.notes.append(method)

    def compute(self, work: Callable[[Field], T], *, may_split: bool = False) -> T:
        """Do something with normal forms. It is done again whenever the atoms are chosen anew."""
        self.search.begin()
        self.search.steps += 1
        for _ in range(MAX_RESTARTS):
            try:
                if self._field is None:
                    learn_domain(made := Field(self.domain, self._hints, self.search.solver))
                    self._field = made
                with self._field.splitting(may_split):
                    return work(self._field)
            except Restart:
                self._field = None
            finally:
                if self.search.solver.work > MAX_WORK:  # it may have skipped some of the facts
                    self._field = None
        raise Stuck("no settled choice of atoms")

    def simplify(self, expr: Expr) -> Expr:
        """The normal form, factored. It equals `expr` wherever that is defined."""
        try:
            return with_plain_indices(self.compute(lambda f: factored_tree(f, read(f, expr))))
        except Stuck:
            return expr

    def missing(self, expr: Expr) -> tuple[Expr, ...]:
        """The conditions for `expr` to be defined that could not be shown."""
        from derive.prover.conditions import missing

        return missing(expr, self)

    def shows(self, condition: Expr) -> bool:
        """Whether a condition holds at every point of the domain at which it is defined."""
        search = self.search
        if condition in self._answers:
            search.notes += self._answers[condition] or ()
            return self._answers[condition] is not None
        search.begin()
        if search.is_spent:
            return False
        start = len(search.notes)
        self._answers[condition] = None  # a question that leads back to itself has no answer
        search.nesting += 1
        try:
            shown = condition in self.domain.conditions or self._shows(condition)
        except Stuck:
            shown = False
        finally:
            search.nesting -= 1
        if shown:
            self._answers[condition] = search.notes[start:]
        else:
            del search.notes[start:]
            if search.is_spent or search.tactics:  # a fuller search may yet succeed
                del self._answers[condition]
        return shown

    def shows_directly(self, condition: Expr) -> bool:
        """By normal forms, cases and z3 alone."""
        running, self.search.tactics = self.search.tactics, MAX_TACTICS
        try:
            return self.shows(condition)
        finally:
            self.search.tactics = running

    def _shows(self, condition: Expr) -> bool:
        from derive.prover import conditions, relations

        match condition:
            case App("true"):
                return True
            case App("and", members):
                return all(map(self.shows, members))
            case App("forall" | "given"):
                inner = parts(condition, self.names)[condition.head == "given"]
                return self.inside(inner).shows(inner.expr)
            case App("exists", (node,)):
                return conditions.existence(node, self) == ()
            case App("not", (App("and" | "or" | "not") | App(_, (_, _)) as inner,)) if (
                negation(inner) != condition
            ):
                return self.shows(negation(inner))
            case App(head) if head in RELATIONS:
                return relations.shows_relation(condition, self)
            case App("or", members) if self.has_shape(condition):
                return any(self.shows(of_every_entry(m, self.domain.shapes)) for m in members)
        return relations.shows_condition(condition, self)

    def where_defined(self, expr: Expr) -> Scope:
        """This scope, less the points at which `expr` is undefined."""
        from derive.prover.relations import is_plain

        needs = necessities(expr, self.domain)
        usable = (n for n in needs if not self.has_shape(n) or not n.heads & {"or", "given"})
        return self.assuming(*(need for need in usable if not is_plain(need, self)))


def with_plain_indices(expr: Expr) -> Expr:
    """Give the generic indices of a normal form names that a person could have typed."""
    if not expr.heads & BINDERS:
        return expr
    match expr:
        case App(head, (body, Var(name), *limits)) if head in BINDERS and name[0] == "#":
            index = fresh("i", {node.name for node in walk(expr) if isinstance(node, Var)})
            expr = App(head, (substitute(body, {name: index}), index, *limits))
    return with_children(expr, map(with_plain_indices, expr.children))
