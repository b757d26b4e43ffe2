"""Turn what the prover and the numerical search found into a verdict."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from derive.errors import InputError, InternalError
from derive.language.claim import Claim, read_domain, sequences
from derive.language.expression import Expr, Var, app, joined
from derive.language.shapes import notation_hint
from derive.verify.results import Result, Verdict

if TYPE_CHECKING:
    from derive.numeric import Counterexample, Findings
    from derive.prover import Proof

_REMEDIES_TRIED = 4


def decide(claim: Claim) -> Result:
    """Check a claim in this process, with no time limit."""
    result = judged(claim)
    if result.counterexample:
        from derive.verify.remedies import remedies

        for remedy in islice(remedies(claim, result.counterexample), _REMEDIES_TRIED):
            if judged(claim.assuming(remedy)).verdict is Verdict.PROVED:
                return replace(result, reason=f"{result.reason}; it holds if {remedy}")
        hint = notation_hint(claim.explicit.statement, claim.domain.shapes)
        return replace(result, reason=result.reason + hint)
    if len(result.conditions) > 1 or any(" or " in text for text in result.conditions):
        for remedy in islice(_positive_names(claim, result.conditions), _REMEDIES_TRIED):
            with suppress(InputError):  # it contradicts the conditions that there are
                if judged(claim.assuming(remedy)).verdict is Verdict.PROVED:
                    return replace(result, reason=f"{result.reason}; {remedy} would be enough")
    return result


def _positive_names(claim: Claim, conditions: tuple[str, ...]) -> Iterator[Expr]:
    """Several exact conditions often come from one that was forgotten, such as `r > 0`."""
    needs = read_domain(conditions, claim.domain.functions).conditions
    shared = frozenset.intersection(*(need.names for need in needs))
    indexed = sequences(joined("and", needs), claim.domain).keys()
    for name in sorted(shared - indexed - claim.domain.shapes.keys()):
        if (remedy := app(">", Var(name), 0)) not in needs:
            yield remedy


def judged(claim: Claim) -> Result:
    """The verdict alone, with no advice."""
    from derive import numeric

    # The prover's longer searches are wasted on a claim that visibly fails.
    if not numeric.screen(claim):
        result = _both_checks(claim, thorough=False)
        if result.verdict is Verdict.REFUTED:
            return result
    return _both_checks(claim, thorough=True)


def _both_checks(claim: Claim, thorough: bool) -> Result:
    from derive import numeric, prover

    domain = claim.explicit.domain
    proof = prover.prove(claim, thorough=thorough)
    if proof.closed and not proof.found:
        through_closed_form = numeric.search(proof.closed, proof.suspects).counterexample
        if through_closed_form is not None:
            return _refuted(claim, through_closed_form, f" (by the closed form {proof.closed})")
    findings = numeric.search(claim, proof.suspects, thorough=not proof.found)
    if not findings.points and findings.counterexample is None:
        if prover.contradictory(domain):
            listed = ", ".join(map(str, domain.conditions))
            raise InputError(f"the conditions contradict each other: {listed}")
        findings = numeric.search(claim, (*proof.suspects, *prover.solutions(domain)))
    return _verdict(claim, proof, findings)


def sampled(claim: Claim) -> Result:
    """The quick numerical search alone, for a claim whose proof would be of no use."""
    from derive import numeric, prover

    return _verdict(claim, prover.Proof(False, "none was sought"), numeric.search(claim, (), False))


def _verdict(claim: Claim, proof: Proof, findings: Findings) -> Result:
    _demand_agreement(claim, proof, findings)
    if findings.counterexample is not None:
        return _refuted(claim, findings.counterexample)
    if findings.doubt:
        return unchecked(claim, findings.doubt)
    if not findings.points:
        return unchecked(claim, "found no point of the domain where both sides are defined")
    if not proof.found:
        points = f"{findings.points:,} point{'s' * (findings.points > 1)}"
        gap = findings.undefined_at
        remark = f"; a side is undefined at {gap}" if gap else ""
        reason = f"holds at the {points} tried, but has no proof ({proof.method}){remark}"
        return Result(claim, Verdict.TESTED, reason)
    if proof.missing:
        conditions = tuple(dict.fromkeys(map(str, proof.missing)))
        return Result(claim, Verdict.CONDITIONAL, proof.method, conditions)
    return Result(claim, Verdict.PROVED, proof.method)


def _demand_agreement(claim: Claim, proof: Proof, findings: Findings) -> None:
    if proof.found and findings.counterexample is not None:
        found = f"it fails at {findings.counterexample}"
    elif proof.found and not proof.missing and findings.undefined_at is not None:
        found = f"a side is undefined at {findings.undefined_at}"
    else:
        return
    raise InternalError(f"the two checks disagree on {claim}: proved ({proof.method}), yet {found}")


def _refuted(claim: Claim, point: Counterexample, remark: str = "") -> Result:
    place = f"at {point}, " if point else ""
    reason = f"{place}the left side is {point.left} and the right side is {point.right}{remark}"
    return Result(claim, Verdict.REFUTED, reason, counterexample=point)


def unchecked(claim: Claim | str, reason: str, error: Exception | None = None) -> Result:
    return Result(claim, Verdict.UNCHECKED, reason, error=error)


def given(claim: Claim | str, reason: str) -> Result:
    """A definition or an assumption, taken as stated."""
    return Result(claim, Verdict.GIVEN, reason)


def cited(result: Result, reason: str) -> Result:
    """A law is taken as stated, unless checking it has refuted it or gone wrong."""
    stands = result.verdict is not Verdict.REFUTED and result.error is None
    return given(result.claim, reason) if stands else result


def at_best_tested(result: Result, reason: str) -> Result:
    """A proof of a narrower claim than the author's is only evidence."""
    if result.verdict in {Verdict.PROVED, Verdict.CONDITIONAL}:
        return replace(result, verdict=Verdict.TESTED, reason=reason, conditions=())
    return result
