"""Check claims on the workers, each within a time limit."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import tee

from derive.errors import InputError, InternalError
from derive.language.claim import Claim, read_claim
from derive.verify.decision import decide, unchecked
from derive.verify.results import Result, Step
from derive.verify.workers import Stopped, run_all

TIME_LIMIT = 10.0


def prove(
    claim: str, where: str | Iterable[str] = (), latex: bool = False, time_limit: float = TIME_LIMIT
) -> Result:
    """Prove a claim such as "log(a*b) = log(a) + log(b)", or find a point where it fails.

    `where` has the conditions, such as "a > 0". The result is true only if the claim is proved.
    Raises InputError if the claim cannot be read or the conditions contradict each other.
    """
    if latex:
        from derive.language.latex import read_latex_claim

        read = read_latex_claim(claim, where)
    else:
        read = read_claim(claim, where)
    (result,) = verify_all([read], time_limit)
    if isinstance(result.error, InputError | InternalError):
        raise result.error
    return result


def verify_all(claims: Iterable[Claim], time_limit: float = TIME_LIMIT) -> Iterator[Result]:
    """The results in order. A claim that raises is unchecked, and its result has the error."""
    claims, jobs = tee(claims)
    for outcome, claim in zip(run_all(decide, jobs, time_limit), claims, strict=True):
        if isinstance(outcome, Stopped):
            yield unchecked(claim, outcome.reason, outcome.error)
        else:
            yield replace(outcome, claim=claim)  # the caller's own, which shares its parts


def find_fixes(steps: Sequence[Step], time_limit: float = TIME_LIMIT) -> Iterator[list[str]]:
    """The `fixes` of each step. One that is not refuted has none."""
    jobs = [step for step in steps if step.result.counterexample is not None]
    outcomes = run_all(_fix_texts, jobs, time_limit)
    for step in steps:
        outcome = [] if step.result.counterexample is None else next(outcomes)
        yield [] if isinstance(outcome, Stopped) else outcome


def _fix_texts(step: Step) -> list[str]:
    from derive.verify.fixes import suggest

    result = step.result
    assert isinstance(result.claim, Claim) and result.counterexample is not None
    return [fix.text for fix in suggest(result.claim, result.counterexample, step.continues)]
