"""Check documents: ask the workers about each relation, then let neighbouring steps speak."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from derive.documents.questions import Judgement, Question
from derive.documents.reading_order import Relation
from derive.verify import TIME_LIMIT, Step, Stopped, Verdict, run_all, unchecked


def _judge(question: Question) -> Judgement:
    from derive.documents.judging import judge

    return judge(question)


def check(relations: list[Relation], time_limit: float = TIME_LIMIT) -> Iterator[Step]:
    """One step for each relation, in order."""
    questions = [relation.question for relation in relations if relation.question]
    answers = run_all(_judge, questions, time_limit)
    passage: list[tuple[Relation, Judgement]] = []
    for relation in relations:
        if passage and relation.formula is not passage[0][0].formula:
            yield from _steps(passage)
            passage = []
        passage.append((relation, _answer(relation, next(answers) if relation.question else None)))
    yield from _steps(passage)


def _answer(relation: Relation, answer: Judgement | Stopped | None) -> Judgement:
    if isinstance(answer, Stopped):
        bug = None if isinstance(answer.error, ValueError) else answer.error
        return Judgement(unchecked(relation.text, answer.reason, bug))
    if answer and answer.result.verdict is not Verdict.UNCHECKED:
        return answer
    if answer is None:
        assert relation.otherwise is not None
        return Judgement(relation.otherwise)
    is_given = relation.otherwise is not None and relation.otherwise.verdict is Verdict.GIVEN
    result = relation.otherwise if is_given and relation.otherwise is not None else answer.result
    return replace(answer, result=replace(result, claim=relation.text))


def _steps(passage: list[tuple[Relation, Judgement]]) -> Iterable[Step]:
    for position, (relation, judgement) in enumerate(passage):
        result = judgement.result
        if judgement.suspicion is not None and _is_confirmed(passage, position):
            result = judgement.suspicion
        formula = relation.formula
        is_read = not isinstance(result.claim, str)
        yield Step(
            result,
            file=formula.file,
            line=relation.line,
            cell=formula.cell,
            source=relation.text if is_read else None,
            fixes=judgement.fixes,
        )


def _is_confirmed(passage: list[tuple[Relation, Judgement]], position: int) -> bool:
    """*A step that fails between steps that hold is a slip.*"""
    question = passage[position][0].question
    before, after = passage[max(0, position - 1) : position], passage[position + 1 : position + 2]
    if question and question.follows:
        return any(judgement.is_solved for _, judgement in (*before, *after))
    return any(
        question and other.question and other.question.clock == question.clock and judgement.holds
        for other, judgement in (*before, *after)
    )
