"""The atoms of one domain, the relations among them, and the facts that hold there."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import gcd, lcm
from typing import Any

from derive.language.domain import Domain
from derive.language.expression import Expr, Var
from derive.prover.algebra.ratios import Ratio, Stuck

MAX_ATOMS = 1_000
MAX_MULTIPLE = 200  # exp(x) and exp(x/200) are powers of one atom; exp(x/201) is another

Signs = frozenset[int]
NEGATIVE, NIL, POSITIVE = frozenset({-1}), frozenset({0}), frozenset({1})
NONNEGATIVE, NONPOSITIVE, NONZERO = POSITIVE | NIL, NEGATIVE | NIL, POSITIVE | NEGATIVE
ANY = NONZERO | NIL
SIGNS = {
    "=": NIL,
    "!=": NONZERO,
    "<": NEGATIVE,
    "<=": NONPOSITIVE,
    ">": POSITIVE,
    ">=": NONNEGATIVE,
}


@dataclass(frozen=True)
class Test:
    """The sign of `value` is one of `signs`."""

    value: Ratio
    signs: Signs


@dataclass(frozen=True)
class Junction:
    connective: str  # "and" or "or"
    parts: tuple[Formula, ...]


Formula = Test | Junction


@dataclass(frozen=True)
class Atom:
    """An unknown of the normal form. `ball` encloses its value, given those of its `args`."""

    kind: str
    tree: Expr
    args: tuple[Ratio, ...] = ()
    signs: Signs = ANY
    integer: bool = False
    ball: Callable[..., Any] | None = None


@dataclass(frozen=True)
class Application:
    """`value = function(argument)` wherever `given` holds: the solver gets facts about it."""

    function: str
    argument: Ratio
    value: Ratio
    given: Test | None = None


class Split(Exception):
    """The normal form depends on which of these conditions holds; one of them does."""

    def __init__(self, *cases: Expr) -> None:
        self.cases = cases


class Restart(Exception):
    """A better choice of atoms has been written into the hints: begin again."""


@dataclass
class Hints:
    """Choices of atoms, which outlive a restart."""

    units: dict[Hashable, Fraction] = field(default_factory=dict)
    shifts: dict[Hashable, Fraction] = field(default_factory=dict)
    values: dict[Expr, Expr] = field(default_factory=dict)  # of unknowns, from equations
    integers: set[Expr] = field(default_factory=set)  # unknowns found to be whole

    def narrowed(self) -> Hints:
        """For a part of the domain, where more may come to be known about the unknowns."""
        return replace(self, values=dict(self.values), integers=set(self.integers))


@dataclass
class Field:
    domain: Domain
    hints: Hints
    solver: Any
    may_split: bool = False

    atoms: list[Atom] = field(default_factory=list)
    numbers: dict[Hashable, int] = field(default_factory=dict)
    relations: list[Ratio] = field(default_factory=list)  # polynomials that are zero
    applications: dict[Application, None] = field(default_factory=dict)

    facts: dict[Formula, None] = field(default_factory=dict)
    bounds: dict[Ratio, list[tuple[Fraction, Signs]]] = field(default_factory=dict)
    signs: dict[Ratio, Signs] = field(default_factory=dict)  # found so far, from the bounds
    laws: list[Expr] = field(default_factory=list)  # facts that hold for every index
    undecided: list[Split] = field(default_factory=list)  # cases that would tell more
    ranges: dict[str, tuple[Ratio, Ratio]] = field(default_factory=dict)  # of the generic indices

    forms: dict[tuple[Expr, bool], Ratio] = field(default_factory=dict)
    memory: dict[Hashable, Any] = field(default_factory=dict)
    nesting: int = 0  # of laws applied while applying a law

    def atom(self, key: Hashable, make: Callable[[], Atom]) -> Ratio:
        if key not in self.numbers:
            if len(self.atoms) >= MAX_ATOMS:
                raise Stuck("too many distinct parts")
            made = make()
            self.numbers[key] = len(self.atoms)
            self.atoms.append(made)
        return Ratio.atom(self.numbers[key])

    def behind(self, value: Ratio, *kinds: str) -> Atom | None:
        """The atom that `value` is, if it is one of these kinds."""
        atom = None if value.lone is None else self.atoms[value.lone]
        return atom if atom and atom.kind in kinds else None

    def relate(self, zero: Ratio) -> None:
        """Rewrite by this from now on, unless that would bring in a generic index."""
        if zero.constant is not None or zero in self.relations:
            return
        leading = Ratio.monomial(zero.monomials[0][1])
        if not self.is_generic(self.names(zero) - self.names(leading)):
            self.relations.append(zero)

    def reduce(self, value: Ratio) -> Ratio:
        before = None
        while value is not before and value.constant is None:
            before = value
            for relation in reversed(self.relations):
                if max(relation.atoms) in value.atoms:
                    value = value.modulo(relation)
        return value

    def closure(self, atoms: Iterable[int]) -> set[int]:
        """These atoms, and those inside them."""
        found, waiting = set(), list(atoms)
        while waiting:
            if (number := waiting.pop()) not in found:
                found.add(number)
                waiting += [inner for arg in self.atoms[number].args for inner in arg.atoms]
        return found

    def names(self, value: Ratio) -> frozenset[str]:
        return frozenset().union(*(self.atoms[number].tree.names for number in value.atoms))

    def is_generic(self, names: frozenset[str]) -> bool:
        """Whether these involve an index that stands for all of its range at once."""
        return not names.isdisjoint(self.ranges)

    def is_integer(self, value: Ratio) -> bool:
        whole = all(scale.denominator == 1 for scale, _ in value.monomials)
        return value.is_polynomial and whole and all(self.atoms[k].integer for k in value.atoms)

    def grid(self, poly: Ratio) -> Fraction | None:
        """A step of which every value of the polynomial is a whole multiple."""
        if not all(self.atoms[number].integer for number in poly.atoms):
            return None
        return Fraction(1, lcm(*(scale.denominator for scale, _ in poly.monomials)))

    def unit(
        self,
        key: Hashable,
        multiple: Fraction,
        *,
        divides_one: bool = False,
        most: int = MAX_MULTIPLE,
    ) -> Fraction:
        """The part of which all multiples of `key` are whole multiples, if they are comparable."""
        size = abs(multiple)
        plain = Fraction(1, size.denominator)
        first = plain if divides_one or size.numerator <= 12 else size
        unit = self.hints.units.setdefault(key, first)
        common = Fraction(
            gcd(unit.numerator, size.numerator), lcm(unit.denominator, size.denominator)
        )
        if max(unit, size) / common > most:
            return plain if divides_one else size
        if common != unit:
            self.hints.units[key] = common
            raise Restart
        return unit

    def placeholder(self, value: Ratio) -> Var:
        """A name that reads as `value`, to fill in a formula with."""
        name = Var(f"%{len(self.forms)}")
        self.forms[name, False] = self.forms[name, True] = value
        return name

    @contextmanager
    def splitting(self, allowed: bool) -> Iterator[None]:
        before, self.may_split = self.may_split, allowed
        try:
            yield
        finally:
            self.may_split = before


def tests_in(formula: Formula) -> Iterator[Test]:
    if isinstance(formula, Test):
        yield formula
    else:
        for part in formula.parts:
            yield from tests_in(part)


def atoms_in(formula: Formula) -> frozenset[int]:
    return frozenset().union(*(test.value.atoms for test in tests_in(formula)))


def opposite(formula: Formula) -> Formula:
    if isinstance(formula, Test):
        return Test(formula.value, ANY - formula.signs)
    connective = "or" if formula.connective == "and" else "and"
    return Junction(connective, tuple(map(opposite, formula.parts)))
