"""Use a theorem at one place in a line, and say what that use must show."""

from collections.abc import Iterable
from dataclasses import replace

from derive.derivation.rules.moves import Move, spliced
from derive.derivation.rules.order import trends
from derive.derivation.rules.terms import alike
from derive.derivation.setting import Setting
from derive.errors import InputError
from derive.language.domain import index_range
from derive.language.expression import (
    BINDERS,
    DERIVATIVES,
    INFINITY,
    INTEGERS,
    MIRRORED,
    App,
    Expr,
    Path,
    Var,
    app,
    fresh,
    node_at,
    substitute,
)
from derive.verify.inference import Lemma, Need


def use(lemma: Lemma, fact: App, line: Expr, path: Path, new: Expr, setting: Setting) -> Move:
    """Put `new` at `path`, by a `fact` that relates what is there to it.

    The fact and the lemma are unfolded, and speak of the variables as they are at that place.
    """
    old = node_at(line, path)
    relation, signs = _carried(fact.head, line, path, new, setting)
    sides = zip(map(setting.unfolded, (old, new)), fact.args, strict=True)
    gaps = [Need(app("=", ours, its)) for ours, its in sides if not alike(ours, its)]
    local = (*lemma.needs, *gaps)
    needs = tuple(inside(line, path, need, setting) for need in lemma.needs)
    bridges = None
    if lemma.bridges is not None and not _is_varied(line, path, local, setting):
        bridges = tuple(inside(line, path, gap, setting) for gap in (*gaps, *lemma.bridges))
    grants = () if _bound_above(line, path) else lemma.grants
    lemma = replace(lemma, needs=(*needs, *signs), bridges=bridges, grants=grants)
    return Move(spliced(line, path, new), lemma.name, relation, lemma)


def _carried(
    relation: str, line: Expr, path: Path, new: Expr, setting: Setting
) -> tuple[str, list[Need]]:
    """The relation between the whole lines, and the signs that it depends on."""
    needs = []
    for trend in trends(line, path, new) if relation != "=" else ():
        if trend is None or relation == "!=":
            raise InputError(f"cannot tell how {line} changes with {node_at(line, path)}")
        relation = relation if trend.rising else MIRRORED[relation]
        relation = relation if trend.strict else f"{relation[0]}="
        needs += [
            inside(line, trend.path, Need(setting.unfolded(c)), setting) for c in trend.conditions
        ]
    return relation, needs


def _ancestors(line: Expr, path: Path, heads: frozenset[str]) -> list[App]:
    """The operations, innermost first, whose body holds `path`."""
    bodies = (node_at(line, path[:k]) for k in reversed(range(len(path))) if path[k] == 0)
    return [node for node in bodies if isinstance(node, App) and node.head in heads]


def _bound_above(line: Expr, path: Path) -> bool:
    return bool(_ancestors(line, path, BINDERS | DERIVATIVES))


def _is_varied(line: Expr, path: Path, needs: Iterable[Need], setting: Setting) -> bool:
    """A derivative looks beyond the point, where what is shown at the point need not hold."""
    targets = (setting.unfolded(node.args[1]) for node in _ancestors(line, path, DERIVATIVES))
    varied = frozenset().union(*(target.names for target in targets))
    parts = (part for need in needs for part in (need.condition, *need.given))
    return bool(varied & setting.domain.symmetric.union(*(part.names for part in parts)))


def inside(line: Expr, path: Path, need: Need, setting: Setting) -> Need:
    """A need that is to hold for every value of the variables that are bound at `path`."""
    # The variable of an argmin ranges over the domain, where every need is shown anyway.
    for binder in _ancestors(line, path, BINDERS - {"argmin", "argmax"}):
        need = for_every(binder, need, setting)
    return need


def for_every(binder: App, need: Need, setting: Setting) -> Need:
    _, variable, *limits = binder.args
    name, limits = str(variable), [setting.unfolded(limit) for limit in limits]
    outer = frozenset().union(*(c.names for c in (*setting.domain.conditions, *limits)))
    own = frozenset().union(*(part.names for part in (need.condition, *need.given)))
    new = fresh(name, outer | own) if name in outer else Var(name)
    condition, *given = (substitute(part, {name: new}) for part in (need.condition, *need.given))
    return Need(condition, (*_range(binder.head, new, limits), *given), need.label)


def _range(head: str, variable: Var, limits: list[Expr]) -> list[Expr]:
    match head, limits:
        case "Sum" | "Product", [low, high]:
            return index_range(variable, low, high)
        case "forall", _:
            return [app("in", variable, INTEGERS)]
        case "Integral", [low, high] if "oo" not in low.heads | high.heads:
            return [app("<", (variable - low) * (variable - high), 0)]
        case "Integral", [low, high] if high == INFINITY and "oo" not in low.heads:
            return [app(">", variable, low)]
        case "Integral", [low, high] if low == -INFINITY and "oo" not in high.heads:
            return [app("<", variable, high)]
    return []
