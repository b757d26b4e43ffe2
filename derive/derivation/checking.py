"""Check the statements of derivations, and of the results that they cite."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from derive.derivation.derivation import Derivation
from derive.derivation.export import Loss
from derive.derivation.statements import Statement
from derive.errors import InputError
from derive.language.claim import Claim
from derive.language.domain import Domain
from derive.verify import (
    TIME_LIMIT,
    Result,
    Step,
    Stopped,
    Verdict,
    decide,
    given,
    run_all,
    unchecked,
)
from derive.verify.inference import Lemma, by_lemma, conclusion, law, resting_on

_Job = tuple[Claim | str, Lemma | None, Domain | None]
_NEEDS_NO_WORKER = {"definition", "conclusion"}


def check(derivations: Iterable[Derivation], time_limit: float = TIME_LIMIT) -> Iterator[Step]:
    """A step of the report for each statement, in order."""
    wanted = [(derivation, s) for derivation in derivations for s in _statements(derivation)]
    upcoming = _results(_premises_first(s for _, s in wanted), time_limit)
    known: dict[Statement, Result] = {}
    for derivation, statement in wanted:
        while statement not in known:
            known.update([next(upcoming)])
        yield Step(
            known[statement],
            derivation.name,
            statement.place.file,
            statement.place.line,
            note=statement.reason,
            slip=statement.kind == "slip",
            continues=statement.continues,
        )


def require_proved(loss: Loss, time_limit: float = TIME_LIMIT) -> None:
    """Raise InputError unless the derivation of a loss proves all that it claims."""
    derivation = loss.derivation
    for statement, step in zip(derivation.statements, check([derivation], time_limit), strict=True):
        unproved = statement.kind == "step" and step.result.verdict is not Verdict.PROVED
        if unproved or not step.clean:
            raise InputError(
                f"{statement.place}: {loss.name} rests on a step that is not proved but "
                f"{step.result.verdict}: {step.result.claim} ({step.result.reason})"
            )


def _statements(derivation: Derivation) -> list[Statement]:
    statements = derivation.statements
    if all(statement.kind in {"definition", "assumption"} for statement in statements):
        raise InputError(f"{derivation.place}: {derivation.title!r} has no step to check")
    return statements


def _premises_first(statements: Iterable[Statement]) -> list[Statement]:
    ordered: dict[Statement, None] = {}

    def add(statement: Statement) -> None:
        if statement not in ordered:
            for premise in statement.rests_on:
                add(premise)
            ordered[statement] = None

    for statement in statements:
        add(statement)
    return list(ordered)


def _results(statements: list[Statement], time_limit: float) -> Iterator[tuple[Statement, Result]]:
    jobs = (
        (s.claim, s.lemma, s.surroundings) for s in statements if s.kind not in _NEEDS_NO_WORKER
    )
    outcomes = run_all(_judge, jobs, time_limit)
    known: dict[Statement, Result] = {}
    for statement in statements:
        # An assumption is among the conditions of each step that uses it, so it weakens none.
        premises = [
            (_title(p, statement), known[p]) for p in statement.rests_on if p.kind != "assumption"
        ]
        if statement.kind == "definition":
            result = given(statement.claim, "definition")
        elif statement.kind == "conclusion":
            result = conclusion(statement.claim, premises)
        elif isinstance(outcome := next(outcomes), Stopped):
            result = unchecked(statement.claim, outcome.reason, outcome.error)
        elif statement.kind == "law":
            result = law(outcome, "a cited law")
        elif lemma := statement.lemma:
            result = resting_on(outcome, [(name, lemma.instance(p)) for name, p in premises])
        else:
            result = outcome
        assumed = [str(g.claim) for g in statement.givens if not known[g]]
        if assumed and result.verdict is not Verdict.REFUTED:
            result = replace(result, reason=f"{result.reason}, assuming {' and '.join(assumed)}")
        known[statement] = result = replace(result, claim=statement.claim)
        yield statement, result


def _title(premise: Statement, user: Statement) -> str:
    same_file = premise.place.file == user.place.file
    return f"line {premise.place.line}" if same_file else str(premise.place)


def _judge(job: _Job) -> Result:
    from derive.prover import contradictory

    claim, lemma, surroundings = job
    if surroundings and surroundings.constraints and contradictory(surroundings):
        listed = ", ".join(map(str, surroundings.conditions))
        raise InputError(f"the conditions contradict each other: {listed}")
    if isinstance(claim, str):
        return given(claim, "assumption")
    return by_lemma(decide(claim), lemma) if lemma else decide(claim)
