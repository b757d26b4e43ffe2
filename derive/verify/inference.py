"""Verdicts of steps that rest on something else: a lemma, a cited result, or earlier steps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from derive.language.claim import Claim, read_domain
from derive.language.domain import Domain
from derive.language.expression import Expr, substitute
from derive.verify.decision import at_best_tested, cited
from derive.verify.results import Result, Verdict, weakest

if TYPE_CHECKING:
    from derive.prover.scope import Scope


@dataclass(frozen=True)
class Need:
    """A condition to be shown with `given` added to the domain. `label` says what it is for."""

    condition: Expr
    given: tuple[Expr, ...] = ()
    label: str = ""

    def __str__(self) -> str:
        return f"{self.label} ({self.condition})" if self.label else str(self.condition)


@dataclass(frozen=True)
class Lemma:
    """One use of a theorem, over an explicit domain.

    `needs` are the theorem's conditions. With them and the `bridges`, the step follows and the
    `grants` hold. If `bridges` is None the theorem is only the author's reason, and no proof.
    """

    name: str
    domain: Domain
    needs: tuple[Need, ...]
    bridges: tuple[Need, ...] | None = ()
    grants: tuple[Expr, ...] = ()
    values: Mapping[str, Expr] = field(default_factory=dict)  # of the theorem's variables

    def instance(self, theorem: Result) -> Result:
        """A cited result, with the conditions that it lacks said of the values."""
        lacking = read_domain(theorem.conditions, self.domain.functions).conditions
        return replace(theorem, conditions=tuple(str(substitute(c, self.values)) for c in lacking))


def by_lemma(direct: Result, lemma: Lemma) -> Result:
    """Amend what both checks said of a step on its own. They keep the power to refute it."""
    from derive.prover.scope import Scope

    if direct.verdict in {Verdict.REFUTED, Verdict.UNCHECKED} or isinstance(direct.claim, str):
        return direct
    if unmet := [need for need in lemma.needs if not _met(need, Scope(lemma.domain))]:
        reason = f"{lemma.name} needs what could not be shown: {'; '.join(map(str, unmet))}"
        return replace(at_best_tested(direct, reason) if direct else direct, reason=reason)
    if direct or lemma.bridges is None:
        return direct
    if not all(_met(bridge, Scope(lemma.domain)) for bridge in lemma.bridges):
        return direct
    claim = direct.claim.explicit
    scope = Scope(claim.domain.also(*lemma.grants))
    missing = tuple(dict.fromkeys(map(str, scope.missing(claim.left) + scope.missing(claim.right))))
    return Result(
        direct.claim, Verdict.CONDITIONAL if missing else Verdict.PROVED, lemma.name, missing
    )


def _met(need: Need, scope: Scope) -> bool:
    if need.condition in scope.domain.conditions:
        return True
    scope = scope.assuming(*need.given)
    return scope.shows(need.condition) and not scope.missing(need.condition)


def resting_on(result: Result, premises: Sequence[tuple[str, Result]]) -> Result:
    """Weaken a result to its weakest premise, and give it the conditions of them all.

    A refuted premise leaves it unchecked: that counterexample need not be one of its own.
    """
    verdict = weakest([result.verdict, *(premise.verdict for _, premise in premises)])
    if verdict is result.verdict and verdict is not Verdict.CONDITIONAL:
        return result
    culprits = ", ".join(name for name, premise in premises if premise.verdict is verdict)
    reason = f"rests on {culprits} ({verdict})" if culprits else result.reason
    inherited = (c for _, premise in premises for c in premise.conditions)
    conditions = tuple(dict.fromkeys((*result.conditions, *inherited)))
    verdict = Verdict.UNCHECKED if verdict is Verdict.REFUTED else verdict
    return Result(result.claim, verdict, reason, conditions)


def conclusion(claim: Claim | str, steps: Sequence[tuple[str, Result]]) -> Result:
    """What a chain of steps shows, by transitivity."""
    return resting_on(Result(claim, Verdict.PROVED, "follows from the steps of its chain"), steps)


def law(result: Result, reason: str) -> Result:
    """A cited law is taken as stated, unless checking it has settled more than that."""
    return result if result else cited(result, reason)
