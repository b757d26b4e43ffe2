"""Decide what each relation sign is doing. The principles are named as in docs/documents.md."""

from dataclasses import dataclass, replace

from derive.documents.definitions import DENSITIES, is_constant, is_name, is_slope, recurs, stems
from derive.documents.facts import NEARBY, Context, Equation
from derive.documents.formulas import Formula
from derive.documents.questions import Question, Role
from derive.documents.sides import EQUALS, ORDERS, Chain, Side
from derive.language.expression import DERIVATIVES, Call, Expr, head_of, walk
from derive.language.latex.drafts import family

_CONDITION = "it may be a condition"


@dataclass(frozen=True)
class Setting:
    """Where a chain stands, and what the words around it say."""

    formula: Formula
    is_supposed: bool
    is_concluded: bool
    is_stated: bool  # by a theorem, before its proof
    in_proof: bool
    is_cited: bool  # as a known identity
    sets_to_zero: bool
    doubt: str
    insisted: bool


@dataclass(frozen=True)
class Meaning:
    """What to ask about a relation, and what it is if the question finds no answer."""

    question: Question | None = None
    given: str = ""
    unread: str = ""


def meaning(chain: Chain, position: int, setting: Setting, context: Context) -> Meaning:
    sign, (left, right) = chain.signs[position].text, chain.sides[position : position + 2]
    earlier = chain.equal_before(position)
    if left.draft is None and earlier and sign in EQUALS:
        left, *earlier = earlier
    if left.draft is None or right.draft is None:
        return Meaning(unread=f"not read: {left.problem or right.problem}")
    if sign not in (*EQUALS, *ORDERS, r"\approx"):
        return Meaning(unread=f"{sign} is not checked")
    relation = "=" if sign in EQUALS else sign
    question = Question(left, relation, right, Role.LINK, earlier=tuple(earlier[:2]))
    first = chain.sides[0].draft
    has_subject = first is not None and (is_name(first) or is_slope(first))
    question = replace(question, in_calculation=has_subject or len(chain.signs) > 2)
    if setting.insisted:
        return Meaning(replace(question, role=Role.INSISTED))
    if relation != "=":
        is_link = len(chain.signs) > 1 or relation == r"\approx"
        return Meaning(question if is_link else replace(question, role=Role.LONE))
    is_announced = sign == ":=" or (setting.is_supposed and len(chain.signs) == 1)
    heads_chain = all(_is_signature(side.read()) for side in earlier and (left, *earlier))
    if heads_chain and sign != "=:" and _is_being_named(question, is_announced, context):
        return _naming(question, chain, position, setting, context)
    if sign != "=" and is_name(right.draft):
        return Meaning(question, given=f"defines {right}")
    return _equating(question, chain, position, setting, context)


def _is_signature(name: Expr) -> bool:
    """Whether a call is written as definitions are: `p(y=1 | x)`, but not `P(g(X) < y)`."""
    return is_name(name) and all(family(a) or a.size <= 3 for a in name.children)


def _is_being_named(question: Question, is_announced: bool, context: Context) -> bool:
    """*A name on its own is being defined*, unless it is a known function at some point."""
    name, value = question.left.read(), question.right.read()
    if not is_name(name):
        return False
    if not isinstance(name, Call) or (is_announced and name.names and not name.primes):
        return True
    calls = [node for node in walk(value) if isinstance(node, Call) and node.name == name.name]
    is_law = name.name in DENSITIES and bool(calls)
    if is_law or recurs(name, value) or not _is_signature(name):
        return False
    known = context.value_of(name)
    if not known or known.left == name:
        return True
    same_order = isinstance(known.left, Call) and known.left.primes == name.primes
    return same_order and all(map(family, name.args))


def _naming(
    question: Question, chain: Chain, position: int, setting: Setting, context: Context
) -> Meaning:
    """*A name that has a value already is restated, solved for, or defined anew.*"""
    name, value = question.left.read(), question.right.read()
    question, known = replace(question, role=Role.NAMING), context.value_of(name)
    if setting.is_supposed or chain.signs[position].text == ":=":
        is_repeated = known and not known.is_particular and stems(value)
        return Meaning(question if is_repeated else None, given=f"defines {question.left}")
    row = None if position else _as_row(question, chain, setting, context)
    if recurs(name, value):
        is_update = family(name) and len(chain.signs) == 1
        if not is_update:
            return _equating(replace(question, role=Role.LINK), chain, position, setting, context)
        return Meaning(row or question, given=f"updates {question.left}")
    if known and not (known.is_particular or known.is_stated) and stems(value) and not position:
        is_near = known.clock >= context.section_start
        is_worked_on = setting.in_proof or (setting.is_concluded and len(chain.signs) > 1)
        follows = is_near and (is_worked_on or (chain.is_row and known.clock == context.clock - 1))
        doubt = "" if follows else "the name may have been given a new meaning"
        return Meaning(replace(row or question, role=Role.RESTATED, doubt=doubt))
    if setting.is_stated and len(chain.signs) == 1:
        return Meaning(unread="a theorem's result, which was not matched with the end of its proof")
    if is_slope(name):
        return Meaning(row, unread="the derivative of a function that has no readable definition")
    return Meaning(row or (question if known else None), given=f"defines {question.left}")


def _equating(
    question: Question, chain: Chain, position: int, setting: Setting, context: Context
) -> Meaning:
    left, right = question.left.read(), question.right.read()
    is_lone = len(chain.signs) == 1
    row = _as_row(question, chain, setting, context) if is_lone else None
    is_worked = head_of(left) in DERIVATIVES or (
        isinstance(left, Call) and context.value_of(left) and not recurs(left, right)
    )
    if not stems(left) | stems(right):
        return Meaning(replace(question, role=Role.WORKED))
    if (left - right).names and (is_constant(left) or is_constant(right)):
        # *An expression that is set equal to a constant is a condition.*
        is_assumed = setting.is_supposed or setting.sets_to_zero or not setting.formula.is_display
        condition = replace(row or question, role=Role.CONDITION)
        return Meaning(condition, given="a condition" * is_assumed)
    if is_worked and not position:
        return Meaning(replace(question, role=Role.WORKED))
    if is_lone and setting.is_cited and not setting.is_supposed:
        return Meaning(question)
    if not is_lone:
        # In `a = b = 0`, the first sign may be a part of the condition.
        last = chain.first_run()[-1].draft
        is_set = last is not None and is_constant(last) and not setting.in_proof
        return Meaning(replace(question, role=Role.LONE) if is_set else question)
    # *A lone equation is not presumed to be an identity.*
    return Meaning(replace(row or question, role=Role.LONE, doubt=_CONDITION * setting.is_supposed))


def _as_row(
    question: Question, chain: Chain, setting: Setting, context: Context
) -> Question | None:
    """*An equation in the symbols of the one before it may be that one, being solved.*"""
    if not (last := context.last_equation) or context.clock - last.clock > NEARBY:
        return None
    left, right = last.sides
    is_zeroed = is_slope(left.read()) and (setting.sets_to_zero or chain.follows_arrow)
    premise: Equation = (right, right.zero()) if is_zeroed and stems(right.read()) else last.sides
    ours, theirs = _unknowns((question.left, question.right)), _unknowns(premise)
    inside = (d.value for side in premise for d in context.definitions_of(side.read()) if d.value)
    if not ours & theirs or not ours <= theirs | _unknowns(tuple(inside)):
        return None
    is_next = context.clock - last.clock == 1
    said = (chain.is_row and last.formula is setting.formula) or setting.is_concluded or is_zeroed
    is_restated = is_name(left.read()) and left.read() == question.left.read()
    follows = bool(is_next and said and (last.formula is setting.formula or not is_restated))
    if not follows and is_constant(question.right.read()) and is_name(question.left.read()):
        return None
    return replace(question, premise=premise, earlier_premise=last.before, follows=follows)


def _unknowns(sides: tuple[Side, ...]) -> set[str]:
    """A solution often wears a hat or a star."""
    names = {name for side in sides for name in stems(side.read())} - {"I"}
    return {name.removesuffix("_hat").removesuffix("_star") for name in names}
