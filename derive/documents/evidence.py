"""Whether a step that fails in every reading was meant as an identity."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from derive.documents.models import MOMENTS, nodes
from derive.documents.narrowing import holds, positive
from derive.documents.questions import Judgement, Question, Role
from derive.documents.readings import AS_LABELS, AS_SCALARS, Reading, readings, symbols
from derive.errors import InputError
from derive.language.claim import Claim
from derive.language.expression import MIRRORED, Var, operands, walk
from derive.language.latex.drafts import family, head_of
from derive.verify import Result, Verdict, unchecked
from derive.verify.decision import judged
from derive.verify.fixes import Budget, Fix, mendings

_SMALL = 2.3  # the cost of an edit of about one symbol
_NEAR = 60  # statements back, a definition is still trusted without further evidence
_LEAST_SIZE = 8  # nodes; anything smaller is one edit away from too much
_ABSORBING = {"C", "c", "const", "const.", "constant", "Const"}


def weigh(question: Question, suspects: list[Reading]) -> Judgement:
    doubt = question.hedge or _doubt(question, suspects[0])
    if doubt and question.role is not Role.INSISTED:
        return Judgement(unchecked("", f"it does not hold as read, but {doubt}"))
    suspicion = None
    reason = "it does not hold as read, but may not be meant as an identity"
    for reading in sorted(suspects, key=lambda r: r.symbols[0] != r.symbols[1])[:3]:
        result = _refuted(question, reading)
        if result.verdict is not Verdict.REFUTED:
            reason = result.reason
            continue
        fixes = list(islice(_small_edits(question, reading, result), 3))
        if fixes or _speaks_for_itself(question, reading):
            return Judgement(result, fixes=tuple(str(fix.claim) for fix in fixes))
        if reading.symbols[0] == reading.symbols[1]:
            suspicion = suspicion or result
    return Judgement(unchecked("", reason), suspicion)


def _doubt(question: Question, reading: Reading) -> str:
    claim = reading.claim
    values = (
        child
        for node in walk(claim.statement)
        if head_of(node) in ("*", "**", "+", "exp", "neg")
        for child in node.children
    )
    counted = {part for node in nodes(claim.statement, "index") for part in node.args[1:]}
    if "i" in claim.statement.names and Var("i") in set(values) - counted:
        return "i may be the imaginary unit"
    terms = {str(term) for side in (claim.left, claim.right) for term in operands("+", side)}
    if any(term.startswith(("O(", "o(", "O_cal(", "const")) for term in terms) or "C" in terms:
        return "a term may absorb the difference"
    if claim.relation != "=" and question.role is not Role.INSISTED:
        reverse = replace(claim, relation=MIRRORED[claim.relation])
        if question.role is not Role.LINK or not all(reading.symbols) or not holds(reverse):
            return "an inequality may be a condition, or need one"
    if reading.premise:
        left, right = reading.premise.children
        backwards = Claim(left, "=", right, replace(claim.domain, conditions=tuple(
            claim.statement if c == reading.premise else c for c in claim.domain.conditions
        )))  # fmt: skip
        if holds(positive(backwards)):
            return "it gives one solution of the equation before"
    return ""


def _refuted(question: Question, reading: Reading) -> Result:
    """*A counterexample obeys the document's own constraints.*"""
    claim = reading.claim
    for equation in question.facts.equations if not question.premise else ():
        variants = (other.claim for other in readings(question, assumed=(equation,)))
        same = (other for other in variants if other.statement == claim.statement)
        claim = claim.assuming(*next(same, claim).domain.conditions)
    try:
        result = judged(positive(claim))
        if result.verdict is Verdict.UNCHECKED and not claim.domain.constraints:
            return judged(claim)
    except InputError as error:
        return unchecked(claim, error.message)
    return result


def _speaks_for_itself(question: Question, reading: Reading) -> bool:
    """*A chain, a derivative or plain arithmetic is an identity*, if nothing in it is a guess."""
    first, second = reading.symbols
    if question.role is Role.INSISTED or (AS_LABELS in reading.guesses and first == second):
        return True
    is_sure = set(reading.guesses) <= {AS_SCALARS} and not reading.claim.statement.heads & MOMENTS
    if question.role is Role.WORKED:
        is_fresh = all(question.clock - d.clock < _NEAR for d in reading.unfolded)
        return is_sure and is_fresh and second <= first
    return question.role is Role.LINK and is_sure and first == second and not reading.unfolded


def _small_edits(question: Question, reading: Reading, result: Result) -> Iterator[Fix]:
    """*A small edit that mends a step is the best evidence that an identity was meant.*"""
    claim = result.claim
    assert isinstance(claim, Claim) and result.counterexample is not None
    if (
        question.role in (Role.LONE, Role.RESTATED)
        and claim.right.size < _LEAST_SIZE > claim.left.size
    ):
        return
    budget = Budget(_SMALL, may_repeat=question.role not in (Role.LONE, Role.ROW))
    for fix in mendings(claim, result.counterexample, budget):
        if fix.path and fix.old.span and _keeps_symbols(question, reading, fix):
            yield fix


def _keeps_symbols(question: Question, reading: Reading, fix: Fix) -> bool:
    """To drop a symbol or to bring one in may only be to use a fact that we do not know."""
    side = fix.path[0]
    before, after = (symbols(claim.statement.args[side]) for claim in (fix.original, fix.claim))
    is_swap = bool(family(fix.old) and family(fix.new))
    return before == after or (before < after and (is_swap or question.role is Role.WORKED))
