"""The claims that a question may stand for: each draft with its stand-ins, shapes and domain."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from derive.documents import models
from derive.documents.definitions import Definition, stems
from derive.documents.facts import Equation, Facts
from derive.documents.questions import Question
from derive.documents.unfolding import Draft, drafts
from derive.errors import InputError
from derive.language.claim import Claim, sequences
from derive.language.domain import Domain
from derive.language.expression import (
    DERIVATIVES,
    MOMENTS,
    ONE,
    App,
    Call,
    Expr,
    Var,
    app,
    head_of,
    occurrences,
    operands,
    walk,
)
from derive.language.latex.arrays import (
    ARRAY_HEADS,
    as_scalars,
    declarations,
    is_identity,
    with_arrays,
)
from derive.language.latex.drafts import family, rewritten, unplaced
from derive.language.latex.notation import Doubt
from derive.language.latex.subscripts import resolve_subscripts
from derive.language.shapes import shape_of

AS_SCALARS = "with vectors and matrices read as numbers"
AS_WEIGHTED = "with each integral read as a weighted sum"
AS_BLENDED = "for one kind of unknown function"
AS_LABELS = "with the label taken to be 0 or 1"
_NOT_PLAIN = ARRAY_HEADS | DERIVATIVES | MOMENTS | {"Integral", "R"}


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
    limits = (part for node in occurrences(expr, "Sum", "Product") for part in node.args[2:])
    counts = (part for node in occurrences(expr, "eye") for part in node.args)
    calls = {str(node) for node in walk(expr) if isinstance(node, Call)}
    return expr.names.difference(*(part.names for part in (*limits, *counts))) | calls


def readings(
    question: Question,
    unusual: frozenset[Doubt] = frozenset(),
    assumed: tuple[Equation, ...] = (),
    problems: list[str] | None = None,
) -> Iterator[Reading]:
    """The plainest first. `problems` collects the reasons why some could not be made."""
    for draft in drafts(question, unusual, assumed):
        try:
            yield from _modelled(draft, question)
        except InputError as error:
            if problems is not None:
                problems.append(error.message)


def _modelled(draft: Draft, question: Question) -> Iterator[Reading]:
    whole, labels = models.with_binary_labels(_without_primitive(draft.whole))
    integrals = occurrences(whole, "Integral")
    are_definite = all(len(integral.args) == 4 for integral in integrals)
    on_both_sides = all("Integral" in side.heads for side in whole.children[0].children)
    for is_weighted in [True] * (on_both_sides or not are_definite) + [False] * are_definite:
        tree = models.with_weighted_sums(whole) if is_weighted else whole
        tree, members = models.with_ranges(tree)
        tree, declared, is_blended = models.with_unknowns(tree)
        known = (*labels, *declared, *question.facts.conditions)
        tree = models.with_members(tree, members)
        for typed, shapes, as_numbers in _shaped(tree, question.facts):
            statement, *assumed = typed.children
            premise = assumed[0] if question.premise else None
            if not all(_bears_on(statement, other) for other in assumed if other is not premise):
                continue
            used = {AS_LABELS: bool(labels), AS_WEIGHTED: is_weighted, AS_SCALARS: as_numbers}
            guesses = (*draft.guesses, *filter(used.get, used), *[AS_BLENDED] * is_blended)
            can_accuse = draft.can_accuse and not is_blended
            for claim in _claims(typed, shapes, known, question.facts):
                shown = draft.whole.children[0] if members or is_blended else None
                yield Reading(claim, guesses, draft.unfolded, premise, can_accuse, shown)


def _claims(
    tree: Expr, shapes: tuple[Expr, ...], known: tuple[Expr, ...], facts: Facts
) -> Iterator[Claim]:
    """One for each guess at which variables are random."""
    statement, *assumed = tree.children
    left, right = statement.children
    domain = Domain(shapes).also(
        *(equation for equation in assumed if len(set(equation.children)) > 1),
        *_relevant(known, tree, Domain(shapes)),
        *_in_range(tree),
    )
    for names in models.random_names(tree, facts.random):
        random = (app("random", Var(name)) for name in sorted(names))
        claim = Claim(left, head_of(statement), right, domain.also(*random))
        _ = claim.explicit  # so that a mistake is reported now
        yield claim


def _bears_on(statement: Expr, equation: Expr) -> bool:
    is_foreign = equation.heads & MOMENTS and not statement.heads & MOMENTS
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
    arrays = {"I_", *facts.bold, *(name for name, shape in facts.shapes.items() if shape)}
    has_arrays = bool(tree.heads & ARRAY_HEADS or present & arrays)
    if has_arrays:
        with suppress(InputError):
            typed, shapes = with_arrays(tree, facts.shapes, facts.bold)
            shape_of(typed.children[0], shapes)
            yield typed, declarations(shapes), False
        tree = rewritten(tree, lambda node: ONE if is_identity(node) else node)
    tree = as_scalars(tree)
    if not all(map(family, occurrences(tree, "index"))):
        raise InputError("an entry of a value whose shape is not known")
    yield resolve_subscripts(tree), (), has_arrays


def _relevant(conditions: tuple[Expr, ...], tree: Expr, domain: Domain) -> Iterator[Expr]:
    """The conditions that speak only of this claim's numbers, sequences and functions."""
    indexed, functions = sequences(tree, Domain()), stems(tree) - tree.names
    for written in conditions:
        condition = resolve_subscripts(unplaced(written), indexed.items())
        own = sequences(condition, Domain())
        indices = (
            part.names for entry in occurrences(condition, "index") for part in entry.args[1:]
        )
        numbers = condition.names.difference(own, *indices)
        if head_of(condition) == "function":
            fits = numbers <= functions
        elif condition.heads & {"Sym", "SPD"}:
            fits = condition.children[0].names <= domain.shapes.keys()
            fits = (
                fits
                and domain.shapes[str(condition.children[0])] == condition.children[1].children * 2
            )
        else:
            fits = (
                numbers <= tree.names - {*indexed, *domain.shapes}
                and own.items() <= indexed.items()
            )
            fits = fits and stems(condition) == condition.names and not condition.heads & _NOT_PLAIN
        if fits:
            yield condition


def _in_range(tree: Expr) -> Iterator[Expr]:
    """The `m` of `z_m` runs over what the sums over `z` run over."""
    limits = {
        (entry.args[0], place): total.args[2:]
        for total in occurrences(tree, "Sum", "Product")
        for entry in occurrences(total, "index")
        for place, index in enumerate(entry.args)
        if index == total.args[1] and total.names <= tree.names
    }
    sizes = frozenset[str]().union(*(part.names for pair in limits.values() for part in pair))
    for entry in occurrences(tree, "index"):
        for place, index in enumerate(entry.args):
            is_free = isinstance(index, Var) and index.name in tree.names - sizes
            if is_free and (pair := limits.get((entry.args[0], place))):
                yield from (
                    unplaced(app("<=", *ends)) for ends in ((pair[0], index), (index, pair[1]))
                )
