"""Check documents: ask the workers about each relation, then let neighbouring steps speak."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from derive.documents.questions import Judgement, Question
from derive.documents.reading_order import Relation
from derive.documents.sides import Side
from derive.verify import TIME_LIMIT, Step, Stopped, Verdict, run_all, unchecked

Passage = list[tuple[Relation, Judgement]]  # the relations of one formula


def check(relations: list[Relation], time_limit: float = TIME_LIMIT) -> Iterator[Step]:
    """One step for each relation, in order."""
    questions = [relation.question for relation in relations if relation.question]
    answers = run_all(_judge, questions, time_limit)
    wrong: set[Side] = set()
    for _, group in groupby(relations, key=lambda relation: id(relation.formula)):
        passage = [(r, _settled(r, next(answers) if r.question else None)) for r in group]
        for position, (relation, judgement) in enumerate(passage):
            if judgement.suspicion is not None and _stands_out(passage, position):
                judgement = replace(judgement, result=judgement.suspicion)
            if (question := relation.question) and judgement.result.verdict is Verdict.REFUTED:
                # *A slip is reported once.*
                if judgement.as_row and wrong.intersection(question.premise or ()):
                    reason = "it does not follow from the line before, which has a slip"
                    judgement = Judgement(unchecked(relation.text, reason))
                wrong.add(question.right)
            yield _step(relation, judgement)


def _judge(question: Question) -> Judgement:
    from derive.documents.judging import judge

    return judge(question)


def _settled(relation: Relation, answer: Judgement | Stopped | None) -> Judgement:
    """A definition stays one unless its question has found a verdict."""
    if isinstance(answer, Stopped):
        # A reading that the verifier refuses is our guess, and no fault in the user's input.
        bug = None if isinstance(answer.error, ValueError) else answer.error
        answer = Judgement(unchecked(relation.text, answer.reason, bug))
    if answer and (answer.result.verdict is not Verdict.UNCHECKED or answer.result.error):
        return answer
    otherwise = relation.otherwise
    if otherwise is not None and (answer is None or otherwise.verdict is Verdict.GIVEN):
        return replace(answer, result=otherwise) if answer else Judgement(otherwise)
    assert answer is not None
    return replace(answer, result=replace(answer.result, claim=relation.text))


def _stands_out(passage: Passage, position: int) -> bool:
    """*A step that fails beside steps that hold is a slip.*"""
    question = passage[position][0].question
    assert question is not None
    neighbours = passage[max(0, position - 1) : position] + passage[position + 1 : position + 2]
    if question.follows:
        return any(judgement.as_row and judgement.holds for _, judgement in neighbours)
    return any(
        other.question and other.question.clock == question.clock and judgement.holds
        for other, judgement in neighbours
    )


def _step(relation: Relation, judgement: Judgement) -> Step:
    is_read = not isinstance(judgement.result.claim, str)
    return Step(
        judgement.result,
        file=relation.formula.file,
        line=relation.line,
        cell=relation.formula.cell,
        source=relation.text if is_read else None,
        fixes=judgement.fixes,
    )
