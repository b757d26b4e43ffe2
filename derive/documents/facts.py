"""What a document has said so far, and the part of it that bears on one step."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from derive.documents.definitions import Definition, Unfolder, stems
from derive.documents.formulas import Formula
from derive.documents.sides import Side
from derive.language.domain import Shape
from derive.language.expression import ONE, App, Expr, head_of
from derive.language.latex.drafts import family, unplaced

MAX_DEFINITIONS = 60  # that one step can draw on
NEARBY = 3  # statements
_PER_NAME = 8
_EQUATIONS = 3

Equation = tuple[Side, Side]
Fact = Definition | Expr | Equation


@dataclass(frozen=True)
class Facts:
    """Newest first."""

    definitions: tuple[Definition, ...] = ()
    afterthoughts: tuple[Definition, ...] = ()  # those of a "where ..." that follows the step
    conditions: tuple[Expr, ...] = ()
    equations: tuple[Equation, ...] = ()
    shapes: dict[str, Shape] = field(default_factory=dict)
    settled: frozenset[object] = frozenset()  # topics of the conditions that follow the step
    bold: frozenset[str] = frozenset()
    random: frozenset[str] = frozenset()

    def followed_by(self, fact: Fact) -> "Facts":
        """With something that the same sentence goes on to say."""
        if isinstance(fact, Definition):
            return replace(self, afterthoughts=(*self.afterthoughts, fact))
        if isinstance(fact, tuple):
            return replace(self, equations=(fact, *self.equations)[:_EQUATIONS])
        if (declared := _declared(fact)) is not None:
            return replace(self, shapes=self.shapes | declared)
        if _topic(fact) in self.settled:
            return self
        others = (c for c in self.conditions if _topic(c) != _topic(fact))
        return replace(self, conditions=(fact, *others), settled=self.settled | {_topic(fact)})

    def constraints(self) -> list[tuple[Equation, ...]]:
        """Together, and each alone in case the others belong to another passage."""
        alone: list[tuple[Equation, ...]] = [(equation,) for equation in self.equations]
        return [*alone, self.equations] if alone[1:] else alone

    def without(self, name: Expr) -> "Facts":
        return replace(self, definitions=tuple(d for d in self.definitions if d.left != name))


@dataclass(frozen=True)
class LastEquation:
    sides: Equation
    formula: Formula
    clock: int
    before: Equation | None  # the one before it in the same formula


class Context:
    """Facts are filed by name, so the cost of a step does not grow with the document."""

    def __init__(self) -> None:
        self.definitions: dict[str, list[Definition]] = defaultdict(list)
        self.conditions: dict[str, list[Expr]] = defaultdict(list)
        self.equations: dict[str, list[tuple[int, Equation]]] = defaultdict(list)
        self.shapes: dict[str, Shape] = {}
        self.random: set[str] = set()
        self.last_equation: LastEquation | None = None
        self.clock = self.section_start = 0  # in statements

    def add(self, fact: Fact) -> None:
        if isinstance(fact, Definition):
            known = self.definitions[fact.name]
            known[:] = [fact, *known][:_PER_NAME]
        elif isinstance(fact, tuple):
            for name in stems(fact[0].read()) | stems(fact[1].read()):
                filed = self.equations[name]
                filed[:] = [(self.clock, fact), *filed][:_PER_NAME]
        elif (declared := _declared(fact)) is not None:
            self.shapes |= declared
        elif head_of(fact) == "random":
            self.random |= fact.names
        else:
            if fact.heads & {"Sym", "SPD"}:
                self.shapes[str(fact.children[0])] = fact.children[1].children * 2
            for name in stems(fact):
                others = [c for c in self.conditions[name] if _topic(c) != _topic(fact)]
                self.conditions[name] = [fact, *others][:_PER_NAME]

    def definitions_of(self, expr: Expr) -> list[Definition]:
        found = (d for name in stems(expr) for d in self.definitions.get(name, ()))
        return sorted(found, key=lambda definition: -definition.clock)

    def value_of(self, name: Expr) -> Definition | None:
        found = Unfolder(self.definitions_of(name), frozenset()).lookup(name)
        return found[0] if found else None

    def about(self, sides: Iterable[Side]) -> Facts:
        sides = list(sides)
        names = {name for side in sides for name in stems(side.read())}
        definitions: list[Definition] = []
        waiting = sorted(names)
        while waiting and len(definitions) < MAX_DEFINITIONS:
            name = waiting.pop(0)
            for definition in (
                d for n in (name, f"{name}_hat") for d in self.definitions.get(n, ())
            ):
                definitions.append(definition)
                if definition.value:
                    sides.append(definition.value)
                    waiting += sorted(stems(definition.value.read()) - names)
                    names.update(waiting)
        ordered = sorted(names)
        conditions = (c for name in ordered for c in self.conditions.get(name, ()))
        equations = {e: when for name in ordered for when, e in self.equations.get(name, ())}
        relevant = [
            equation
            for equation, when in equations.items()
            if stems(equation[0].read()) - set("ijk") <= names
            and (self.clock - when <= NEARBY or not _has_one_unknown(equation))
        ]
        return Facts(
            tuple(sorted(dict.fromkeys(definitions), key=lambda definition: -definition.clock)),
            conditions=tuple(dict.fromkeys(conditions)),
            equations=tuple(sorted(relevant, key=lambda e: -equations[e])[:_EQUATIONS]),
            shapes={k: self.shapes[k] for n in ordered for k in (n, f"{n}_") if k in self.shapes},
            bold=frozenset().union(*(side.noticed.bold for side in sides)),
            random=frozenset(self.random & names),
        )


def _has_one_unknown(equation: Equation) -> bool:
    """Then it is being solved, and soon says nothing of the next use of its symbol."""
    whole = equation[0].read() - equation[1].read()
    return len(stems(whole)) == 1 and not whole.heads & {"T", "norm", "Integral", "E", "Var"}


def _declared(condition: Expr) -> dict[str, Shape] | None:
    match condition:
        case App("in", (member, App("R", sizes))):
            return {str(family(member)): tuple(unplaced(size) for size in sizes if size != ONE)}
    return None


def _topic(condition: Expr) -> object:
    """A condition replaces an earlier one of its kind on the same symbols."""
    kind = head_of(condition.children[-1]) if head_of(condition) == "in" else ""
    return frozenset(_subjects(condition)), kind in ("Z", "Sym", "SPD")


def _subjects(condition: Expr) -> Iterator[Expr]:
    if family(condition):
        yield condition
    else:
        for child in condition.children:
            yield from _subjects(child)
