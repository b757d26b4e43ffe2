"""What a reader must be told about a document's notation, and what it notices in return."""

from dataclasses import dataclass, field
from enum import StrEnum


class Doubt(StrEnum):
    """Notation that has two readings. Each value names the less usual one."""

    CALL = "a letter before a bracket read the other way"
    POWER = "the power in log(x)^2 taken into the argument"
    ARGUMENT = "another reach for a function without brackets"
    DIVISOR = "a/bc read as (a/b)c"
    REACH = "another reach for a sum, product or derivative"
    TRANSPOSE = "^T read as a power, or a prime as a transpose"
    MIXED = "a whole number added to the fraction after it"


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
