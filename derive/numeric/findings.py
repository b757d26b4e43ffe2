"""What a search reports, in plain values."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any


@dataclass(frozen=True, eq=False, repr=False)
class Counterexample(Mapping[str, Any]):
    """A point, and the values of the two sides there.

    A number is a Fraction, or its first digits as a Decimal if it has to be irrational. An
    array is a tuple (of rows), a sequence a dict of the entries used, a function its formula in
    `x`, and a random variable a tuple with a value for each of the `probabilities`.
    """

    point: dict[str, Any]
    left: str = ""
    right: str = ""
    slots: dict[str, tuple[Fraction, ...]] = field(default_factory=dict)  # to start from again

    def __getitem__(self, name: str) -> Any:
        return self.point[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.point)

    def __len__(self) -> int:
        return len(self.point)

    def __repr__(self) -> str:
        return ", ".join(part for item in self.items() for part in _assignments(*item))


@dataclass(frozen=True)
class Findings:
    counterexample: Counterexample | None = None
    points: int = 0  # at which both sides were defined, and the relation held
    undefined_at: Counterexample | None = None  # in the domain, yet a side certainly has no value
    doubt: str | None = None


def _assignments(name: str, value: Any) -> list[str]:
    if not isinstance(value, dict):
        return [f"{name}{'(x)' * isinstance(value, str)} = {spelled(value)}"]
    return [f"{name}[{str(index).strip('()')}] = {spelled(x)}" for index, x in value.items()]


def spelled(value: Any) -> str:
    """Exactly, as a fraction or a decimal, whichever is easier to read."""
    if isinstance(value, Decimal):
        return f"{value:.12g}..."
    if isinstance(value, tuple):
        return f"[{', '.join(map(spelled, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{index}: {spelled(x)}' for index, x in value.items())}}}"
    if not isinstance(value, Fraction) or (value.denominator < 10 and abs(value) < 10**7):
        return str(value)
    decimal = (Decimal(value.numerator) / value.denominator).normalize()
    return f"{decimal:g}".replace("e+", "e") if decimal == value else _in_full(value)


def _in_full(value: Fraction) -> str:
    """Through Decimal, as `str` refuses a very long integer."""
    return f"{Decimal(value.numerator):f}/{Decimal(value.denominator):f}".removesuffix("/1")
