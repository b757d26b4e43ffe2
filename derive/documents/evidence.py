"""Whether a step that fails in every reading was meant as an identity."""

from dataclasses import replace
from fractions import Fraction
from itertools import islice

from derive.documents.narrowing import holds, positive
from derive.documents.questions import Judgement, Question, Role
from derive.documents.readings import AS_LABELS, AS_SCALARS, Reading, readings, symbols
from derive.language.claim import Claim
from derive.language.domain import Domain
from derive.language.expression import (
    DERIVATIVES,
    MIRRORED,
    MOMENTS,
    Expr,
    Num,
    Var,
    app,
    head_of,
    lift,
    occurrences,
    operands,
    places,
    replace_at,
    substitute,
)
from derive.language.functions import FUNCTIONS
from derive.language.latex.drafts import family
from derive.language.latex.printer import SIGNS
from derive.language.latex.respelling import respell
from derive.numeric import Counterexample
from derive.verify import Result, Verdict, unchecked
from derive.verify.decision import judged, sampled
from derive.verify.edits import Edit
from derive.verify.fixes import Budget, Fix, mendings

_SMALL = 2.3  # the cost of an edit of about one symbol
_NEAR = 60  # statements back, a definition is still trusted without further evidence
_LEAST_SIZE = 8  # nodes; anything smaller is one edit away from too much
_MOST_SIZE = 200  # nodes, past which a search for edits takes too long
_ABSORBING = ("O(", "o(", "O_cal(", "const")


def weigh(question: Question, suspects: list[Reading]) -> Judgement:
    """`suspects` are readings that fail, and whose sides have about the same symbols."""
    doubt = question.hedge or _doubt(question, suspects[0])
    if doubt and question.role is not Role.INSISTED:
        return Judgement(unchecked("", f"it does not hold as read, but {doubt}"))
    suspicion = None
    reason = "it does not hold as read, but may not be meant as an identity"
    for reading in sorted(suspects, key=lambda r: r.symbols[0] != r.symbols[1])[:3]:
        result = _refuted(question, reading)
        if result.counterexample is None or not isinstance(result.claim, Claim):
            reason = result.reason if result.verdict is Verdict.UNCHECKED else reason
            continue
        fix = _small_edit(question, result.claim, result.counterexample)
        result = replace(result, claim=reading.shown(reading.claim))
        if fix or _speaks_for_itself(question, reading):
            return Judgement(result, fixes=(_written(question, fix),) if fix else ())
        is_link = question.role is Role.LINK and not reading.unfolded
        is_step = (is_link or question.role is Role.ROW) and _is_sure(reading)
        if is_step and reading.symbols[0] == reading.symbols[1] and suspicion is None:
            suspicion = result
    return Judgement(unchecked("", reason), suspicion)


def _doubt(question: Question, reading: Reading) -> str:
    """A reason why failing is no fault here."""
    claim, names = reading.claim, reading.claim.statement.names
    indices = {part for entry in occurrences(claim.statement, "index") for part in entry.args[1:]}
    if "i" in names and Var("i") not in indices:
        return "i may be the imaginary unit"
    if any(Var("d") in product.args[:-1] for product in occurrences(claim.statement, "*")):
        return "d may be a differential"
    if AS_SCALARS in reading.guesses and any(f"{name}_" in names for name in names):
        return "it mixes arrays with their entries"
    few, many = sorted((set(operands("+", s)) for s in (claim.left, claim.right)), key=len)
    is_absorbing = any(str(t) == "C" or str(t).startswith(_ABSORBING) for t in few | many)
    if is_absorbing or (few < many and all("log" in term.heads for term in many - few)):
        return "a constant may have been dropped or absorbed"
    if _may_be_expansion(claim):
        return "it may be the start of a series"
    if claim.relation != "=":
        is_link = question.role is Role.LINK and all(reading.symbols)
        if not (is_link and holds(replace(claim, relation=MIRRORED[claim.relation]))):
            return "an inequality may be a condition, or need one"
    if reading.premise:
        swapped = (claim.statement if c == reading.premise else c for c in claim.domain.conditions)
        left, right = reading.premise.children
        if holds(positive(Claim(left, "=", right, Domain(tuple(swapped))))):
            return "it gives one solution of the equation before"
    return ""


def _may_be_expansion(claim: Claim) -> bool:
    """A function is equated with a polynomial that agrees with it near zero."""
    smooth = [side for side in (claim.left, claim.right) if side.heads & FUNCTIONS.keys()]
    if len(smooth) != 1 or len(claim.statement.names) != 1 or claim.statement.heads & DERIVATIVES:
        return False
    near = dict.fromkeys(claim.statement.names, lift(Fraction(1, 1000)))
    gap = app("Abs", substitute(claim.left - claim.right, near))
    return holds(Claim(gap, "<", lift(Fraction(1, 100_000))))


def _refuted(question: Question, reading: Reading) -> Result:
    """*A counterexample obeys the document's own constraints.*"""
    claim = reading.claim
    for equation in () if question.premise else question.facts.equations:
        variants = (other.claim for other in readings(question, assumed=(equation,)))
        alike = (other for other in variants if other.domain.shapes == claim.domain.shapes)
        same = (other for other in alike if other.statement == claim.statement)
        added = next(same, claim).domain.conditions
        claim = claim.assuming(*(c for c in added if not _is_known_integral(c, reading.claim)))
    needs_closed_form = claim.statement.heads & {"Integral", "Limit", "oo"}
    check = judged if needs_closed_form else sampled
    # A point with positive values is the most convincing, and it refutes the wider claim too.
    return check(claim if question.role is Role.INSISTED else positive(claim))


def _is_known_integral(condition: Expr, claim: Claim) -> bool:
    """One that always holds constrains nothing, and the search could not solve it for a point."""
    if head_of(condition) != "=" or not condition.heads & {"Integral", "Limit", "oo"}:
        return False
    left, right = condition.children
    return holds(positive(replace(claim, left=left, right=right, relation="=", text=None)))


def _is_sure(reading: Reading) -> bool:
    """Whether nothing in it is a guess, or a function of which we know nothing."""
    has_unknowns = any("(" in symbol for symbol in symbols(reading.claim.statement))
    has_moments = reading.claim.statement.heads & MOMENTS
    return set(reading.guesses) <= {AS_SCALARS} and not (has_unknowns or has_moments)


def _speaks_for_itself(question: Question, reading: Reading) -> bool:
    """*A chain, a derivative or plain arithmetic is an identity*, if nothing in it is a guess."""
    first, second = reading.symbols
    if question.role is Role.INSISTED or (AS_LABELS in reading.guesses and first == second):
        return True
    is_sure = _is_sure(reading)
    if question.role is Role.WORKED:
        return is_sure and all(question.clock - d.clock < _NEAR for d in reading.unfolded)
    is_calculation = question.role is Role.LINK and question.in_calculation
    return is_calculation and is_sure and first == second and not reading.unfolded


def _small_edit(question: Question, claim: Claim, point: Counterexample) -> Fix | None:
    """*A small edit that mends a step is the best evidence that an identity was meant.*"""
    statement = claim.statement
    sides = (claim.left, claim.right, question.left.read(), question.right.read())
    is_small = max(side.size for side in sides) < _LEAST_SIZE
    if statement.size > _MOST_SIZE or (is_small and question.role in (Role.LONE, Role.RESTATED)):
        return None
    written = {path: node for path, node in places(statement) if path and node.span}
    limits = {
        limit for total in occurrences(statement, "Sum", "Product") for limit in total.args[2:]
    }
    before = symbols(claim.left), symbols(claim.right)

    def allows(edit: Edit) -> bool:
        """To drop a symbol or to bring one in may only be to use a fact that we do not know."""
        if edit.cost > _SMALL or (old := written.get(edit.path)) is None:
            return False
        if old in limits and head_of(edit.new) != "+" and not isinstance(edit.new, Num):
            return False  # an empty sum mends anything
        if old.names == edit.new.names:
            return True
        side, *path = edit.path
        after = symbols(replace_at(statement.args[side], tuple(path), edit.new))
        may_add = question.role is Role.WORKED or _are_akin(old, edit.new)
        return after == before[side] or (may_add and after > before[side])

    may_repeat = question.role not in (Role.LONE, Role.ROW)
    found = islice(mendings(claim, point, Budget(_SMALL, may_repeat, allows)), 2)
    right_first = sorted(found, key=lambda fix: -fix.path[0])
    return next((fix for fix in right_first if sampled(fix.claim).verdict is Verdict.TESTED), None)


def _are_akin(one: Expr, other: Expr) -> bool:
    """Like `p_1` and `p_2`, which are easily written for each other."""
    return bool(family(one) and family(other)) and str(one)[0] == str(other)[0]


def _written(question: Question, fix: Fix) -> str:
    """The mended step, in the document's own notation."""
    sides = [str(question.left), str(question.right)]
    side = (question.left, question.right)[fix.path[0]]
    mended = respell(side.text, fix.original.statement, fix.path, fix.new, side.span)
    sides[fix.path[0]] = " ".join(mended.split())
    return f" {SIGNS[question.relation]} ".join(sides)
