"""The forms of a step with more and more of the document's definitions put in."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from derive.documents.conventions import by_custom, by_joint_probabilities
from derive.documents.definitions import Definition, Unfolder, stems
from derive.documents.facts import Equation
from derive.documents.questions import Question, Role
from derive.documents.sides import Side
from derive.language.expression import DERIVATIVES, App, Expr, Var, app, occurrences, walk
from derive.language.latex.drafts import rewritten
from derive.language.latex.notation import Doubt

BY_CUSTOM = "with undefined symbols given their usual meanings"
_STAGES = 5
_MAX_ASSUMED = 80  # nodes; points that satisfy a larger equation are too slow to find


@dataclass(frozen=True)
class Draft:
    """The statement, then what it assumes, as one tree: they must agree on every symbol."""

    whole: Expr
    guesses: tuple[str, ...] = ()
    unfolded: tuple[Definition, ...] = ()
    can_accuse: bool = True


def drafts(
    question: Question, unusual: frozenset[Doubt], assumed: tuple[Equation, ...]
) -> Iterator[Draft]:
    """The step as written, and then each form of it that has a chance to hold."""

    def read(side: Side) -> Expr:
        return side.read(unusual) if side.text == question.right.text else side.bare(unusual)

    statement = App(question.relation, (read(question.left), read(question.right)))
    equations = (*([question.premise] if question.premise else ()), *assumed)
    given: list[Expr] = [app("=", *(side.bare(unusual) for side in pair)) for pair in equations]
    if question.premise:
        given[0] = _with_hats(given[0], statement)
    seen: set[Expr] = set()
    for draft in _unfoldings(app("and", statement, *given), question, unusual):
        is_plainest = not (seen or unusual or given)
        if draft.whole not in seen and (is_plainest or _has_a_chance(draft.whole, question)):
            yield draft
        seen.add(draft.whole)


def _has_a_chance(whole: Expr, question: Question) -> bool:
    """Symbols seldom cancel on both sides at once, and an equation bears only on its own."""
    statement, *assumed = whole.children
    if sum(equation.size for equation in assumed) > _MAX_ASSUMED:
        return False
    first, second = map(_letters, statement.children)
    if question.role is Role.WORKED:  # a sum of n terms may leave an n behind
        second &= _letters(statement)
    known = frozenset[str]().union(*map(_letters, assumed))
    if question.premise:
        is_solved = known <= first | second or first ^ second <= known
        return is_solved and bool(known & (first | second))
    return known <= first | second and (first - known <= second or second - known <= first)


def _letters(expr: Expr) -> frozenset[str]:
    """Its free names, other than those that only count or label."""
    labels = (part for entry in occurrences(expr, "index") for part in entry.args[1:])
    binders = occurrences(expr, "Sum", "Product", "Integral")
    limits = (part for binder in binders for part in binder.args[2:])
    return expr.names.difference({"I"}, *(part.names for part in (*labels, *limits)))


def _with_hats(premise: Expr, statement: Expr) -> Expr:
    """The `p` of an equation is the `\\hat p` of its solution."""
    new = statement.names - premise.names
    worn = {name.rpartition("_")[0]: name for name in new if name.endswith(("_hat", "_star"))}
    if premise.heads & DERIVATIVES:
        return premise
    return rewritten(premise, lambda n: Var(worn.get(n.name, n.name)) if isinstance(n, Var) else n)


def _unfoldings(whole: Expr, question: Question, unusual: frozenset[Doubt]) -> Iterator[Draft]:
    """By the definitions so far; by those that follow; by the author's own earlier results."""
    facts = question.facts
    if question.premise:  # an equation that is being solved is not settled by its solution
        kept = tuple(d for d in facts.definitions if not (d.is_particular or d.is_derived))
        facts = replace(facts, definitions=kept, afterthoughts=())
    if question.follows:  # nor does a theorem vouch for the rows that prove it
        facts = replace(facts, definitions=tuple(d for d in facts.definitions if not d.is_stated))
    own = tuple(d for d in facts.definitions if not d.is_derived)
    later = tuple(d for d in facts.afterthoughts if not d.is_derived)
    redefines = {d.name for d in own} & {d.name for d in later}
    views = [own + later, *[later + own] * bool(redefines), facts.definitions + later]
    replaced = set(own) - set({d.left: d for d in reversed(own)}.values())
    views += [own[::-1] + later] * bool(replaced)
    stretched = tuple(filter(None, (d.stretched() for d in own)))
    views += [own + later + stretched] * any(d.name in stems(whole) for d in stretched)
    for number, view in enumerate(dict.fromkeys(views)):
        for draft in _stages(whole, Unfolder(view, unusual), bool(question.premise)):
            borrowed = [d for d in draft.unfolded if d.is_derived or d.is_stated or d in replaced]
            guesses = (*draft.guesses, *(f"given line {d.line}" for d in borrowed[:1]))
            yield replace(draft, guesses=guesses, can_accuse=draft.can_accuse and not number)


def _stages(whole: Expr, unfolder: Unfolder, is_row: bool) -> Iterator[Draft]:
    """Nothing unfolded; then, newest first, what only one side mentions; then everything."""

    def unfolded(chosen: set[Definition], general: bool = False) -> Draft:
        tree, used = unfolder.unfold(
            whole, lambda d, _: d in chosen or (general and not d.is_particular)
        )
        return Draft(tree, (), used, not any(d.is_particular for d in used))

    _, varied = unfolder.unfold(whole, lambda d, varying: varying and not d.is_particular)
    chosen = set(varied)
    draft = Draft(whole, can_accuse=not chosen)
    yield draft
    # Under a derivative, a defined name may be meant to stay fixed, as data do.
    for count in range(1, min(len(varied), _STAGES)):
        yield replace(unfolded(set(varied[:count])), can_accuse=False)
    if chosen:
        yield (draft := unfolded(chosen))
    for _ in range(_STAGES):
        one, other = draft.whole.children[:2] if is_row else draft.whole.children[0].children
        lopsided = set(walk(one)) ^ set(walk(other))
        if not (found := {hit[0] for use in lopsided if (hit := unfolder.lookup(use))} - chosen):
            break
        chosen.add(max(found, key=lambda d: (not d.is_particular, d.clock, str(d.left))))
        yield (draft := unfolded(chosen))
    yield (general := unfolded(set(), general=True))
    if any(d.is_particular for d in chosen):
        yield unfolded(chosen, general=True)
    for draft in dict.fromkeys((Draft(whole), general)):
        if (tree := by_custom(draft.whole)) != draft.whole:
            yield replace(draft, whole=tree, guesses=(BY_CUSTOM,))
    yield Draft(by_joint_probabilities(whole), can_accuse=False)
