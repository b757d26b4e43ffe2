"""Rewrite by an earlier result, from this derivation or another."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path as FilePath

from derive.derivation.chain import Steps
from derive.derivation.loading import load, split_target, unknown
from derive.derivation.rules.lemmas import for_every, use
from derive.derivation.rules.matching import Values, find
from derive.derivation.rules.moves import Move, Rule
from derive.derivation.rules.terms import tidy
from derive.derivation.setting import Line, Setting
from derive.derivation.statements import Statement, caller
from derive.errors import InputError
from derive.language.claim import Claim
from derive.language.definitions import expand
from derive.language.domain import Domain, is_declaration
from derive.language.expression import MIRRORED, MOMENTS, App, Expr, Path, Var, substitute
from derive.language.shapes import shape_of
from derive.language.tokens import plain_name
from derive.verify.inference import Lemma, Need


def cite(result: Steps | Statement | str, /, backwards: bool = False, **values: Line) -> Rule:
    """Replace one side of a result by the other, and show that its conditions are met.

    `result` is a chain, a law or an assumption, or the name of one: "NAME" in this derivation,
    "TOPIC:NAME" in the library, "FILE.py:NAME" beside this file. Its variables match anything,
    unless `values` fixes them. It is read from right to left if only that fits, or if `backwards`.
    """
    folder = FilePath(caller().file).parent

    def move(line: Expr, path: Path, setting: Setting) -> Move | None:
        source, label = _resolved(result, folder, setting)
        fixed = {plain_name(name): setting.read(value) for name, value in values.items()}
        ways = [True] if backwards else [False, True]
        attempts = (_cited(source, label, way, fixed, line, path, setting) for way in ways)
        return next(filter(None, attempts), None)

    return Rule(f"citing {result if isinstance(result, str) else result.place}", move)


def _resolved(
    result: Steps | Statement | str, folder: FilePath, setting: Setting
) -> tuple[Statement, str]:
    label = ""
    if isinstance(result, str):
        topic, _, name = result.rpartition(":")
        results = setting.results
        if topic:
            target = str(folder / topic) if split_target(topic)[0] else topic
            results = {key: value for d in load(target) for key, value in d.results.items()}
        if name not in results:
            raise unknown("result", name, results)
        result, label = results[name], result
    assert not isinstance(result, str)
    source = result.conclusion if isinstance(result, Steps) else result
    if isinstance(source.claim, str) and source.kind != "assumption":
        raise InputError("an equivalence cannot be cited; state the line that it gives with iff()")
    is_chain = isinstance(result, Steps)
    return source, label or result.name or (
        "" if is_chain else source.reason
    ) or f"line {result.place.line}"


def _cited(
    source: Statement,
    label: str,
    backwards: bool,
    fixed: Values,
    line: Expr,
    path: Path,
    setting: Setting,
) -> Move | None:
    claim = source.claim if isinstance(source.claim, Claim) else _assumed(source, setting)
    foreign = [d for d in claim.definitions if d not in setting.definitions]
    written, fact = expand(claim.statement, foreign), claim.explicit.statement
    assert isinstance(written, App)
    if backwards:
        written, fact = (App(MIRRORED[r.head], r.args[::-1]) for r in (written, fact))
    if stray := sorted(fixed.keys() - fact.names):
        raise InputError(f"{claim} has no variable {stray[0]}")
    old, new = written.args
    variables = fact.names - fixed.keys() if source.kind != "assumption" else frozenset()
    if isinstance(old, Var) and old.name in variables:  # it would match the whole of any line
        return None
    # Fixed values are matched as they stand, so the other variables get names of their own.
    hidden = {name: Var(f"?{name}") for name in variables}
    found = find(substitute(old, hidden | dict(fixed)), line, {f"?{n}" for n in variables}, path)
    if found is None:
        return None
    values = {name[1:]: value for name, value in found.values.items()} | dict(fixed)
    values |= _sizes(claim, values, setting)
    meanings = {name: setting.unfolded(value) for name, value in values.items()}
    needs = tuple(_needs(claim, meanings, label, setting))
    # Two functions with the same optima on one set need not have them on a smaller one.
    follows = _keeps_kinds(claim, meanings, setting) and not fact.heads & {"argmin", "argmax"}
    lemma = Lemma(label, setting.domain, needs, () if follows else None, values=meanings)
    instance = substitute(fact, meanings)
    assert isinstance(instance, App)
    move = use(lemma, instance, found.line, found.path, tidy(substitute(new, values)), setting)
    return replace(move, reason=f"by {label}", cites=(source,))


def _assumed(assumption: Statement, setting: Setting) -> Claim:
    """An assumption as a claim, whose one condition is itself."""
    statement = setting.read_relation(assumption.claim)
    left, right = statement.args
    declared = (c for c in setting.stated.conditions if is_declaration(c))
    return Claim(
        left, statement.head, right, Domain().also(statement, *declared), setting.definitions
    )


def _sizes(claim: Claim, values: Values, setting: Setting) -> Values:
    """The dimensions of the result's arrays, from those of what they matched."""
    sizes: dict[str, Expr] = {}
    for name, shape in claim.explicit.domain.shapes.items():
        actual = shape_of(setting.unfolded(values.get(name, Var(name))), setting.domain.shapes)
        pairs = zip(shape, actual, strict=False)
        sizes |= {size.name: found for size, found in pairs if isinstance(size, Var)}
    return {name: size for name, size in sizes.items() if name not in values}


def _needs(claim: Claim, values: Values, label: str, setting: Setting) -> Iterator[Need]:
    for general in claim.explicit.domain.conditions:
        condition = substitute(general, values)
        if not is_declaration(condition):
            yield _for_each_index(condition, setting)
        elif condition not in setting.domain.conditions and not _is_declared(condition, setting):
            raise InputError(f"{label} needs {condition}, which is not declared here")


def _for_each_index(condition: Expr, setting: Setting) -> Need:
    if (
        isinstance(condition, App)
        and condition.head == "forall"
        and condition not in setting.domain.conditions
    ):
        return for_every(condition, _for_each_index(condition.args[0], setting), setting)
    return Need(condition)


def _is_declared(declaration: Expr, setting: Setting) -> bool:
    domain = setting.domain
    match declaration:
        case App("in", (value, App("R", sizes))):
            return shape_of(value, domain.shapes) == sizes
        case App("in", (Var(name), App("Sym", sizes))):
            return name in domain.symmetric and domain.shapes[name] == sizes * 2
        case App("random", (Var(name),)):
            return name in domain.random
        case App("independent", (Var(one), Var(other))):
            return frozenset({one, other}) in domain.independent
    return False


def _keeps_kinds(claim: Claim, values: Values, setting: Setting) -> bool:
    """Whether what was a plain number in the result is one here: no array, and not random."""
    theirs, ours = claim.explicit.domain, setting.domain
    has_moments = theirs.random or claim.explicit.statement.heads & MOMENTS
    for name in claim.explicit.statement.names:
        value = values.get(name, Var(name))
        if name not in theirs.shapes and shape_of(value, ours.shapes):
            return False
        if has_moments and name not in theirs.random and value.names & ours.random:
            return False
    return True
