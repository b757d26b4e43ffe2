"""The numerical check: look for a point of the domain at which a claim certainly fails.

FLINT loads on first use, so that a process which only reports findings never needs it.
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction

from derive.language.claim import Claim
from derive.numeric.findings import Counterexample, Findings

__all__ = ["Counterexample", "Findings", "screen", "search"]


def search(
    claim: Claim, hints: Iterable[Mapping[str, Fraction]] = (), thorough: bool = True
) -> Findings:
    """Test a claim, first at the `hints`. A step that has a proof needs no `thorough` search."""
    from derive.numeric import stages

    return stages.search(claim.explicit, hints, thorough)


def screen(claim: Claim, near: Counterexample | None = None) -> bool:
    """A glance at a few points: False if the claim fails at one, or none could be compared."""
    from derive.numeric import stages

    return stages.screen(claim.explicit, near)
