"""The claims that a question may stand for: with more or fewer definitions, as arrays or not."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from derive.documents import models
from derive.documents.conventions import by_custom, by_joint_probabilities
from derive.documents.definitions import Definition, Unfolder, stems
from derive.documents.facts import Equation, Facts
from derive.documents.models import nodes
from derive.documents.questions import Question
from derive.documents.sides import Side
from derive.errors import InputError
from derive.language.claim import Claim, sequences
from derive.language.domain import Domain
from derive.language.expression import (
    DERIVATIVES,
    ONE,
    App,
    Call,
    Expr,
    Var,
    app,
    operands,
    walk,
)
from derive.language.latex.arrays import ARRAY_HEADS, as_scalars, is_identity, with_arrays
from derive.language.latex.drafts import family, head_of, rewritten, unplaced
from derive.language.latex.notation import Doubt
from derive.language.latex.subscripts import resolve_subscripts

AS_SCALARS = "with vectors and matrices read as numbers"
AS_WEIGHTED = "with each integral read as a weighted sum"
AS_LABELS = "with the label taken to be 0 or 1"
BY_CUSTOM = "with undefined symbols given their usual meanings"
_STAGES = 5


@dataclass(frozen=True)
class Reading:
    claim: Claim
    guesses: tuple[str, ...] = ()  # what makes it narrower than the step may be
    unfolded: tuple[Definition, ...] = ()
    premise: Expr | None = None
    can_accuse: bool = True
    draft: Expr | None = None  # where stand-ins would make the claim hard to recognise

    def shown(self, claim: Claim) -> Claim:
        return replace(claim, text=str(self.draft)) if self.draft else claim

    @cached_property
    def symbols(self) -> tuple[frozenset[str], frozenset[str]]:
        """Of what comes first and of what is said to follow."""
        if self.premise:
            return symbols(self.premise), symbols(self.claim.statement)
        return symbols(self.claim.left), symbols(self.claim.right)


def symbols(expr: Expr) -> frozenset[str]:
    """What a value depends on, other than the lengths of its sums and arrays."""
    limits = (part for node in nodes(expr, "Sum", "Product") for part in node.args[2:])
    counts = (part for node in nodes(expr, "eye") for part in node.args)
    calls = {str(node) for node in walk(expr) if isinstance(node, Call)}
    return expr.names.difference(*(part.names for part in (*limits, *counts))) | calls


@dataclass(frozen=True)
class _Draft:
    """The statement, then what it assumes, as one tree: they must agree on every symbol."""

    whole: Expr
    guesses: tuple[str, ...] = ()
    unfolded: tuple[Definition, ...] = ()
    can_accuse: bool = True


def readings(
    question: Question,
    unusual: frozenset[Doubt] = frozenset(),
    assumed: tuple[Equation, ...] = (),
    problems: list[str] | None = None,
) -> Iterator[Reading]:
    """The plainest first. `problems` collects the reasons why some could not be made."""

    def read(side: Side) -> Expr:
        return side.read(unusual) if side.text == question.right.text else side.bare(unusual)

    statement = App(question.relation, (read(question.left), read(question.right)))
    equations = (*([question.premise] if question.premise else ()), *assumed)
    given = [app("=", *(side.bare(unusual) for side in pair)) for pair in equations]
    if question.premise:
        given[0] = _with_hats(given[0], statement)
    seen: set[Expr] = set()
    for draft in _unfoldings(app("and", statement, *given), question, unusual):
        if draft.whole not in seen:
            seen.add(draft.whole)
            try:
                yield from _modelled(draft, question)
            except InputError as error:
                if problems is not None:
                    problems.append(error.message)


def _with_hats(premise: Expr, statement: Expr) -> Expr:
    """The `p` of an equation is the `\\hat p` of its solution."""
    new = statement.names - premise.names
    worn = {name.rpartition("_")[0]: name for name in new if name.endswith(("_hat", "_star"))}
    if premise.heads & DERIVATIVES:
        return premise
    return rewritten(premise, lambda n: Var(worn.get(n.name, n.name)) if isinstance(n, Var) else n)


def _unfoldings(whole: Expr, question: Question, unusual: frozenset[Doubt]) -> Iterator[_Draft]:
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
    estimates = tuple(filter(None, (d.for_plain_symbol() for d in own)))
    views += [estimates + own] * any(d.name in stems(whole) for d in estimates)
    for number, view in enumerate(dict.fromkeys(views)):
        for draft in _stages(whole, Unfolder(view, unusual), bool(question.premise)):
            borrowed = [d for d in draft.unfolded if d.is_derived or d.is_stated or d in replaced]
            guesses = (*draft.guesses, *(f"given line {d.line}" for d in borrowed[:1]))
            yield replace(draft, guesses=guesses, can_accuse=draft.can_accuse and not number)


def _stages(whole: Expr, unfolder: Unfolder, is_row: bool) -> Iterator[_Draft]:
    """Nothing unfolded; then, newest first, what only one side mentions; then everything."""

    def unfolded(chosen: set[Definition], general: bool = False) -> _Draft:
        tree, used = unfolder.unfold(
            whole, lambda d, _: d in chosen or (general and not d.is_particular)
        )
        return _Draft(tree, (), used, not any(d.is_particular for d in used))

    _, varied = unfolder.unfold(whole, lambda d, varying: varying and not d.is_particular)
    chosen = set(varied)
    draft = _Draft(whole, can_accuse=not chosen)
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
    for draft in dict.fromkeys((_Draft(whole), general)):
        if (tree := by_custom(draft.whole)) != draft.whole:
            yield replace(draft, whole=tree, guesses=(BY_CUSTOM,))
    yield _Draft(by_joint_probabilities(whole), can_accuse=False)


def _modelled(draft: _Draft, question: Question) -> Iterator[Reading]:
    whole, labels = models.with_binary_labels(_without_primitive(draft.whole))
    guesses = (*draft.guesses, *[AS_LABELS] * bool(labels))
    integrals = nodes(whole, "Integral")
    on_both_sides = all("Integral" in side.heads for side in whole.children[0].children)
    can_weigh = bool(integrals) and (on_both_sides or any(len(i.args) < 4 for i in integrals))
    is_exact = all(len(integral.args) == 4 for integral in integrals)
    for weighted in [True] * can_weigh + [False] * is_exact:
        tree = models.with_weighted_sums(whole, definite=True) if weighted else whole
        tree, members = models.with_ranges(tree)
        tree, declared = models.with_unknowns(tree)
        tree = models.with_members(tree, members)
        shown = draft.whole.children[0] if members else None
        known = (*labels, *declared, *question.facts.conditions)
        for typed, shapes, narrowed in _shaped(tree, question.facts):
            statement, *assumed = typed.children
            if not all(_bears_on(statement, other) for other in assumed[bool(question.premise) :]):
                continue
            for random in models.random_names(typed, question.facts.random):
                domain = Domain().also(
                    *shapes,
                    *(c for c in assumed if c.children[0] != c.children[1]),
                    *_relevant(known, typed, Domain(shapes)),
                    *_in_range(typed),
                    *(app("random", Var(name)) for name in sorted(random)),
                )
                claim = Claim(
                    statement.children[0], head_of(statement), statement.children[1], domain
                )
                _ = claim.explicit
                all_guesses = (*guesses, *[AS_WEIGHTED] * weighted, *[AS_SCALARS] * narrowed)
                premise = assumed[0] if question.premise else None
                yield Reading(claim, all_guesses, draft.unfolded, premise, draft.can_accuse, shown)


def _bears_on(statement: Expr, equation: Expr) -> bool:
    is_foreign = equation.heads & models.MOMENTS and not statement.heads & models.MOMENTS
    return not is_foreign and symbols(equation) - models.COUNTING <= symbols(statement)


def _without_primitive(whole: Expr) -> Expr:
    """`\\int f dx = F + C` says that f is the derivative of F."""
    match whole.children[0]:
        case App("=", (App("Integral", (body, Var(name) as x)), other)) if (
            name in other.names and "Integral" not in other.heads
        ):
            terms = [term for term in operands("+", other) if str(term) not in ("C", "c")]
            primitive = other if len(terms) == len(operands("+", other)) else app("+", *terms)
            return app("and", app("=", body, app("diff", primitive, x, ONE)), *whole.children[1:])
    return whole


def _shaped(tree: Expr, facts: Facts) -> Iterator[tuple[Expr, tuple[Expr, ...], bool]]:
    """With the shapes that fit the notation, if there are any; then with numbers for arrays."""
    present = {family(node) for node in walk(tree)}
    arrays = {*facts.bold, *(name for name, shape in facts.shapes.items() if shape)}
    has_arrays = bool(tree.heads & ARRAY_HEADS or present & (arrays | {"I_"}))
    if has_arrays:
        with suppress(InputError):
            typed, shapes = with_arrays(tree, facts.shapes, facts.bold)
            declared = tuple(app("in", Var(name), app("R", *s)) for name, s in shapes.items())
            _ = Claim(
                typed.children[0].children[0], "=", typed.children[0].children[1], Domain(declared)
            ).explicit
            yield typed, declared, False
        tree = rewritten(tree, lambda node: ONE if is_identity(node) else node)
    if any(not family(entry) for entry in nodes(as_scalars(tree), "index")):
        raise InputError("an entry of a value whose shape is not known")
    yield resolve_subscripts(as_scalars(tree)), (), has_arrays


def _relevant(conditions: tuple[Expr, ...], tree: Expr, domain: Domain) -> Iterator[Expr]:
    """The conditions that speak only of this claim's numbers and sequences."""
    indexed = sequences(tree, Domain())
    functions = {node.name for node in walk(tree) if isinstance(node, Call)}
    for condition in conditions:
        if head_of(condition) == "function":
            yield from [condition] * (condition.names <= functions)
            continue
        if condition.heads & {"Sym", "SPD"}:
            continue
        condition = resolve_subscripts(unplaced(condition), indexed.items())
        own = sequences(condition, Domain())
        indices = {str(part) for entry in nodes(condition, "index") for part in entry.args[1:]}
        names = condition.names - indices
        is_scalar = not any(name in indexed or name in domain.shapes for name in names - own.keys())
        is_plain = stems(condition) == condition.names and not condition.heads & _NOT_PLAIN
        if (
            names
            and names <= tree.names
            and is_scalar
            and is_plain
            and own.items() <= indexed.items()
        ):
            yield condition


_NOT_PLAIN = ARRAY_HEADS | DERIVATIVES | models.MOMENTS | {"Integral", "R"}


def _in_range(tree: Expr) -> Iterator[Expr]:
    """The `m` of `z_m` runs over what the sums over `z` run over."""
    limits = {
        (entry.args[0], place): total.args[2:]
        for total in nodes(tree, "Sum", "Product")
        for entry in nodes(total, "index")
        for place, index in enumerate(entry.args)
        if index == total.args[1] and total.names <= tree.names
    }
    sizes = frozenset[str]().union(*(part.names for pair in limits.values() for part in pair))
    for entry in nodes(tree, "index"):
        for place, index in enumerate(entry.args):
            is_free = isinstance(index, Var) and index.name in tree.names - sizes
            if is_free and (pair := limits.get((entry.args[0], place))):
                yield from (
                    unplaced(app("<=", *ends)) for ends in ((pair[0], index), (index, pair[1]))
                )
