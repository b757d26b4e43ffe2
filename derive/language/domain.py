"""The domain of a claim: its conditions, and what they declare."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from derive.language.expression import INTEGERS, App, Expr, Var, app, joined, operands

Shape = tuple[Expr, ...]
_DECLARATIONS = {"random", "independent", "function"}


@dataclass(frozen=True)
class Domain:
    """Conditions that all hold. One that holds for every index is wrapped in `forall`."""

    conditions: tuple[Expr, ...] = ()

    def also(self, *conditions: Expr) -> "Domain":
        added = (part for condition in conditions for part in operands("and", condition))
        return Domain(tuple(dict.fromkeys((*self.conditions, *added))))

    def _members(self, *kinds: str) -> Iterator[tuple[str, App]]:
        for condition in self.conditions:
            match condition:
                case App("in", (Var(name), App(kind) as collection)) if kind in kinds:
                    yield name, collection

    def _declared(self, head: str) -> Iterator[list[str]]:
        for condition in self.conditions:
            if isinstance(condition, App) and condition.head == head:
                yield [argument.name for argument in condition.args if isinstance(argument, Var)]

    @cached_property
    def constraints(self) -> tuple[Expr, ...]:
        """The conditions that are true or false at a point, as opposed to declarations."""
        return tuple(condition for condition in self.conditions if not is_declaration(condition))

    @cached_property
    def shapes(self) -> dict[str, Shape]:
        """The declared vectors and matrices, whose indices start at 1."""
        members = self._members("R", "Sym", "SPD")
        return {name: s.args if s.head == "R" else s.args * 2 for name, s in members if s.args}

    @cached_property
    def symmetric(self) -> frozenset[str]:
        return frozenset(name for name, _ in self._members("Sym", "SPD"))

    @cached_property
    def positive_definite(self) -> frozenset[str]:
        return frozenset(name for name, _ in self._members("SPD"))

    @cached_property
    def integers(self) -> frozenset[str]:
        return frozenset(name for name, _ in self._members("Z"))

    @cached_property
    def finite_sets(self) -> dict[str, tuple[Expr, ...]]:
        return {name: collection.args for name, collection in self._members("set")}

    @cached_property
    def independent(self) -> frozenset[frozenset[str]]:
        """Pairs of random variables; nothing is said of three at once."""
        return frozenset(map(frozenset, self._declared("independent")))

    @cached_property
    def random(self) -> frozenset[str]:
        return frozenset(name for (name,) in self._declared("random")).union(*self.independent)

    @cached_property
    def functions(self) -> frozenset[str]:
        """The arbitrary smooth functions."""
        return frozenset(name for (name,) in self._declared("function"))


def is_declaration(condition: Expr) -> bool:
    match condition:
        case App("in", (_, App("R" | "Sym" | "SPD"))):
            return True
    return isinstance(condition, App) and condition.head in _DECLARATIONS


def paired(conditions: Iterable[Expr]) -> list[Expr]:
    """With `0 < p` and `p < 1` together again."""
    result: list[Expr] = []
    for condition in conditions:
        match result[-1:], condition:
            case [App("<" | "<=", (_, x)) as low], App("<" | "<=", (y, _)) if x == y:
                result[-1] = joined("and", (low, condition))
            case _:
                result.append(condition)
    return result


def index_range(index: Expr, low: Expr, high: Expr) -> list[Expr]:
    """What holds of the index inside a sum or a product."""
    ends = (app("<=", low, index), app("<=", index, high))
    return [app("in", index, INTEGERS), *(end for end in ends if "oo" not in end.heads)]
