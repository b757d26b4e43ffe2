"""What a reader must be told about a document's notation, and what it notices in return."""

from dataclasses import dataclass, field
from enum import StrEnum


class Doubt(StrEnum):
    """Notation that has two readings. Each value names the less usual one."""

    CALL = "a letter before a bracket is read the other way, as a product or as a call"
    POWER = "the power in log(x)^2 belongs to the argument"
    ARGUMENT = "a function without brackets takes more or fewer factors"
    DIVISOR = "a/bc is (a/b)c"
    REACH = "a sum, product or derivative reaches over more or less of what follows"
    TRANSPOSE = "^T is a power, or a prime is a transpose"
    MIXED = "a whole number before a fraction is added to it"


@dataclass(frozen=True)
class Notation:
    functions: frozenset[str] = frozenset()  # a bracket after one of these is a call
    values: frozenset[str] | None = None  # the names that stand alone; None: every other name
    variables: frozenset[str] = frozenset()  # of `e` and `pi`, those that are no constants
    words: frozenset[str] = frozenset()  # runs of capitals that are one name, such as RSS
    integrated: str = "x"  # what `[F]_a^b` varies
    unusual: frozenset[Doubt] = frozenset()


@dataclass
class Noticed:
    doubts: set[Doubt] = field(default_factory=set)
    bold: set[str] = field(default_factory=set)  # families: `x` alone, `x_` with a subscript
