"""What is to be compiled, and the program that every back end writes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from derive.language.domain import Domain, is_declaration
from derive.language.expression import Expr, app, joined
from derive.language.meaning import constant

OUTPUTS = ("value", "gradient", "hessian")
PERIODIC = frozenset({"sin", "cos", "tan", "cot", "sec", "csc"})


@dataclass(frozen=True)
class Problem:
    """An elementwise formula of `args` and `parameters`, to be differentiated by `wrt`."""

    name: str
    formula: Expr
    args: tuple[str, ...]
    wrt: str
    domain: Domain = field(default_factory=Domain)
    parameters: Mapping[str, float] = field(default_factory=dict)
    mean: Expr | None = None
    likelihood: bool = False
    dispersion: bool = False
    advice: str = ""  # added to the error for a bad label

    @property
    def variables(self) -> tuple[str, ...]:
        return (*self.args, *self.parameters)

    @cached_property
    def choices(self) -> dict[str, tuple[float, ...]]:
        """The variables that range over a finite set of numbers, with those numbers."""
        sets = {name: list(map(constant, s)) for name, s in self.domain.finite_sets.items()}
        return {
            name: tuple(sorted({float(value or 0) for value in values}))
            for name, values in sets.items()
            if None not in values
        }

    @cached_property
    def requirements(self) -> tuple[Expr, ...]:
        """The conditions on labels and parameters alone. To break one is an error."""
        return tuple(c for c in self.domain.constraints if self.wrt not in c.names)

    def of_mean(self) -> "Problem":
        """The mean as a formula of its own, which takes no label."""
        assert self.mean is not None
        kept = (c for c in self.domain.conditions if c.names <= {self.wrt, *self.parameters})
        return Problem(
            self.name, self.mean, (self.wrt,), self.wrt, Domain(tuple(kept)), self.parameters
        )

    @property
    def where(self) -> str:
        return ", ".join(str(c) for c in self.domain.conditions if not is_declaration(c))


@dataclass(frozen=True)
class Precision:
    """The arithmetic that a program is meant for."""

    dtype: str = "float64"
    flushes: bool = False  # numbers below the smallest normal one may become zero


@dataclass(frozen=True)
class Piece:
    """One way to compute an output, and the test for using it. Both are trees of `OPERATIONS`."""

    guard: Expr
    form: Expr


@dataclass(frozen=True)
class Program:
    """For each output, pieces to be tried in order: the first whose guard holds is used.

    The first piece serves everyday inputs, and the last guard is `True`. A form may give anything
    where it is not used, NaN included. Inputs are finite and meet the problem's requirements: the
    rest is for a back end to handle. There is a "mean" after the `OUTPUTS` if the problem has one.
    """

    problem: Problem
    precision: Precision
    outputs: Mapping[str, tuple[Piece, ...]]
    kinked: bool = False
    label_bounds: tuple[float, float] = (float("-inf"), float("inf"))

    def inputs(self, output: str) -> tuple[str, ...]:
        problem = self.problem
        return (problem.wrt, *problem.parameters) if output == "mean" else problem.variables

    @property
    def oscillates(self) -> bool:
        """Whether large values at large inputs are no sign of an infinite limit."""
        return bool(self.problem.formula.heads & PERIODIC)


def all_of(*conditions: Expr) -> Expr:
    """A conjunction with no repeats and no `True`."""
    parts = Domain().also(*conditions).conditions
    return joined("and", (part for part in parts if part != app("true")))
