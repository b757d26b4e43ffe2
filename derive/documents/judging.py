"""Answer one question: find a reading that holds, or else weigh the evidence for an alarm.

This runs in a worker. Every verdict comes from `derive.verify`.
"""

from collections.abc import Iterator
from dataclasses import replace

from derive.documents.evidence import weigh
from derive.documents.narrowing import holds, narrowings, positive, rounded
from derive.documents.questions import Judgement, Question, Role
from derive.documents.readings import AS_BLENDED, AS_SCALARS, Reading, readings
from derive.errors import InputError
from derive.language.claim import Claim
from derive.language.expression import Var, app, substitute
from derive.verify import Result, Verdict, at_best_tested, unchecked
from derive.verify.decision import judged, sampled

_MAX_PROVED = 120  # nodes, or half as many with arrays; a longer step is only tested
_FAILED = (Verdict.REFUTED, Verdict.UNCHECKED)


def judge(question: Question) -> Judgement:
    """A relation is first taken as an identity, then as following from the equation before."""
    is_approximate = question.relation == r"\approx"
    question = replace(question, relation="=") if is_approximate else question
    versions = [replace(question, premise=None)]
    versions += [replace(question, role=Role.ROW, doubt="")] * bool(question.premise)
    problems: list[str] = []
    failed: list[list[Reading]] = []
    for version in versions:
        failed.append([])
        for reading in _plausible(version, problems):
            if (result := _confirmed(question, reading)) is not None:
                disorder = _out_of_order(version, reading, failed[-1])
                return disorder or Judgement(result, as_row=version.role is Role.ROW)
            failed[-1].append(reading)
    for reading in _constrained(versions[0]):
        if (result := _confirmed(question, reading)) is not None:
            return Judgement(result)
    for bypass in question.bypasses():
        for reading in readings(bypass):
            if (result := _confirmed(question, reading)) is not None:
                return Judgement(result, as_row=bool(bypass.premise))
    if not failed[0]:
        return Judgement(unchecked("", f"not read: {problems[0]}"))
    if is_approximate:
        return Judgement(unchecked("", "an approximation"))
    outcomes: list[Judgement] = []
    for version, tried in zip(versions, failed, strict=True):
        if tried and (version.follows or not version.premise):
            outcomes.append(_accused(version, tried))
            if outcomes[-1].result.verdict is not Verdict.UNCHECKED:
                return replace(outcomes[-1], as_row=version.role is Role.ROW)
    return replace(outcomes[0], suspicion=outcomes[-1].suspicion, as_row=len(outcomes) > 1)


def _plausible(question: Question, problems: list[str]) -> Iterator[Reading]:
    """*A step is right if any plausible reading of it is.* Only the usual one can accuse."""
    yield from readings(question, problems=problems)
    if question.role is Role.NAMING:
        return
    if question.nearby != question.facts:
        for reading in readings(replace(question, facts=question.nearby)):
            guesses = (*reading.guesses, "by what this section alone says")
            yield replace(reading, guesses=guesses, can_accuse=False)
    values = (d.value for d in question.facts.definitions if d.value)
    doubts = sorted({doubt for side in (*question.sides, *values) for doubt in side.noticed.doubts})
    for unusual in dict.fromkeys([*(frozenset([doubt]) for doubt in doubts), frozenset(doubts)]):
        for reading in readings(question, unusual) if unusual else ():
            guesses = (*reading.guesses, *(f"with {doubt}" for doubt in sorted(unusual)))
            yield replace(reading, guesses=guesses, can_accuse=False)


def _constrained(question: Question) -> Iterator[Reading]:
    """Under the equations that the document has stated about the same symbols."""
    for equations in question.facts.constraints() if question.role is not Role.NAMING else ():
        said = " and ".join(f"{left} = {right}" for left, right in equations)
        for reading in readings(question, assumed=equations):
            yield replace(reading, guesses=(*reading.guesses, f"assuming {said}"))


def _confirmed(question: Question, reading: Reading) -> Result | None:
    claim, guesses = reading.claim, reading.guesses
    if (approximate := rounded(claim)) and not holds(claim):
        claim = approximate
    if not holds(narrowed := claim if question.role is Role.INSISTED else positive(claim)):
        return None
    attempts = [(claim, guesses), (narrowed, (*guesses, "if the variables are positive"))]
    for attempt, assumed in attempts[not holds(claim) :]:
        if (result := _verdict(reading.shown(attempt), assumed)).verdict not in _FAILED:
            return result
    return None


def _verdict(claim: Claim, guesses: tuple[str, ...]) -> Result:
    """*What holds only under a guess is at best tested.*"""
    try:
        has_limits = claim.statement.heads & {"Integral", "Limit", "oo", "argmin", "argmax"}
        is_long = claim.statement.size > _MAX_PROVED // (1 + bool(claim.domain.shapes))
        is_quick = AS_BLENDED in guesses or ((guesses or is_long) and not has_limits)
        result = sampled(claim) if is_quick else judged(claim)
    except InputError as error:  # the conditions that were gathered contradict each other
        return unchecked(claim, error.message)
    if not guesses or result.verdict in _FAILED:
        return result
    reason = f"holds {', and '.join(guesses)}"
    return replace(at_best_tested(result, reason), reason=reason)


def _accused(question: Question, tried: list[Reading]) -> Judgement:
    suspects = [r for r in tried if r.can_accuse and _is_comparable(question, r)]
    if not suspects or question.role is Role.NAMING:
        first, second = next((r for r in tried if r.can_accuse), tried[0]).symbols
        odd = ", ".join(sorted(first ^ second)[:4])
        reason = f"only one side has {odd}" if odd else "it does not hold as read"
        return Judgement(unchecked("", f"{reason}, so it may rest on something unstated"))
    if question.role is Role.CONDITION:
        if not any(_never_varies(reading.claim) for reading in suspects):
            return Judgement(unchecked("", "it does not always hold, so it may be a condition"))
        question = replace(question, role=Role.WORKED)
    if question.doubt:
        return Judgement(unchecked("", f"it does not hold as read, but {question.doubt}"))
    is_bound = question.relation != "=" and question.role is Role.LONE
    for reading in () if is_bound or question.role is Role.INSISTED else suspects:
        for assumption, claim in narrowings(reading.claim, AS_SCALARS in reading.guesses):
            if holds(claim):
                result = _verdict(reading.shown(claim), (*reading.guesses, assumption))
                if result.verdict is not Verdict.REFUTED:
                    return Judgement(result)
    return weigh(question, suspects)


def _out_of_order(question: Question, held: Reading, failed: list[Reading]) -> Judgement | None:
    """A step that holds for numbers may still fail for matrices, even symmetric ones."""
    facts, roles = question.facts, (Role.LINK, Role.LONE, Role.WORKED)
    if held.guesses != (AS_SCALARS,) or not failed or question.role not in roles or question.doubt:
        return None
    reading, shapes = failed[-1], failed[-1].claim.domain.shapes
    known = {name for name, shape in facts.shapes.items() if shape} | facts.bold
    is_free = not (facts.equations or shapes.keys() & {d.name for d in facts.definitions})
    if not (shapes and shapes.keys() <= known and is_free and reading.unfolded == held.unfolded):
        return None
    squares = ((name, shape[0]) for name, shape in shapes.items() if shape[:1] == shape[1:])
    if holds(reading.claim.assuming(*(app("in", Var(n), app("Sym", d)) for n, d in squares))):
        return None
    judgement = weigh(question, [replace(reading, guesses=("as matrices that do not commute",))])
    return judgement if judgement.result.verdict is Verdict.REFUTED else None


def _never_varies(claim: Claim) -> bool:
    """Then it can be no condition on its symbols, and was meant as a result."""
    gap, names = claim.left - claim.right, claim.statement.names
    if claim.domain.shapes or claim.domain.functions or claim.domain.random or "index" in gap.heads:
        return False
    other = substitute(gap, {name: Var(f"{name}#") for name in names})
    return holds(positive(replace(claim, left=gap, right=other)))


def _is_comparable(question: Question, reading: Reading) -> bool:
    """*Sides in different symbols rest on something that we do not know.*"""
    first, second = reading.symbols
    if question.role is Role.ROW:
        return first == second
    if question.role in (Role.WORKED, Role.CONDITION):
        counted = reading.claim.left.names if question.role is Role.WORKED else frozenset()
        return second <= first | counted or (question.role is Role.CONDITION and not first)
    is_close = (first <= second or second <= first) and len(first ^ second) <= 2
    return is_close or question.role is Role.INSISTED
