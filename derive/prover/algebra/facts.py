"""Learn the conditions of a domain, as bounds, relations and values of variables."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from derive.language.domain import Domain
from derive.language.expression import (
    App,
    Expr,
    Var,
    app,
    occurrences,
    substitute,
    target_name,
)
from derive.language.meaning import constant
from derive.prover.algebra import reading
from derive.prover.algebra.field import NIL, Field, Formula, Junction, Restart, Test
from derive.prover.algebra.ratios import Ratio, Stuck, product
from derive.prover.algebra.signs import interval, plain_signs, plainly, record
from derive.prover.algebra.trees import tree
from derive.prover.definedness import necessities

MAX_NESTING = 2  # x[i] > x[i - 1] would otherwise be applied for ever
_ARITHMETIC = frozenset(
    {"+", "*", "neg", "/", "index", "set", "in", "=", "!=", "<", "<=", ">", ">="}
)


def learn_domain(field: Field) -> None:
    """Simple conditions come first, since they may settle a sign that a later one needs."""
    # A condition on x[i] says nothing of the range of i, so the declared shapes are left out.
    conditions = dict.fromkeys(
        part
        for condition in field.domain.constraints
        if not _stops_at_an_end(condition, field.domain)
        for part in (*necessities(condition, Domain()), condition)
    )
    ordered = sorted(conditions, key=lambda c: (not c.heads <= _ARITHMETIC, c.size))
    field.laws = [law for law in ordered if isinstance(law, App) and law.head == "forall"]
    for condition in ordered:
        learn(field, condition)


def _stops_at_an_end(law: Expr, domain: Domain) -> bool:
    """`w[i] > w[i + 1]` holds only while the array has both entries, which is not tracked here."""
    if "forall" not in law.heads or "given" in law.heads:
        return False
    entries = occurrences(law, "index")
    places = {(domain.shapes.get(target_name(entry)), entry.args[1:]) for entry in entries}
    return len(places) > 1 and any(shape for shape, _ in places)


def learn(field: Field, condition: Expr) -> None:
    """A condition that cannot be read is left out, which can only lose a proof."""
    with field.splitting(False), suppress(Stuck):
        match condition:
            case App("forall"):
                if condition not in field.laws:
                    field.laws.append(condition)
            case App("and", parts):
                for part in parts:
                    learn(field, part)
            case App("given", (guard, inner)) if reading.decide(field, guard):
                learn(field, inner)
            case App("in", (member, App("set", labels))):
                _learn_labels(field, member, labels)
            case _:
                _learn_formula(field, reading.formula(field, condition))


def _learn_labels(field: Field, member: Expr, labels: tuple[Expr, ...]) -> None:
    value, options = reading.read(field, member), [reading.read(field, label) for label in labels]
    _learn_formula(field, Junction("or", tuple(Test(value - label, NIL) for label in options)))
    if (atom := field.behind(value, "unknown")) and not any(label.atoms for label in options):
        field.relate(product(value - label for label in dict.fromkeys(options)))
        numbers = sorted(label.leading for label in options)
        for condition in (app(">=", member, numbers[0]), app("<=", member, numbers[-1])):
            learn(field, condition)
        if all(numbers):
            learn(field, app("!=", member, 0))
        if not field.is_generic(atom.tree.names):
            field.memory["labels", atom.tree] = labels


def _learn_formula(field: Field, formula: Formula) -> None:
    rest = plainly(field, formula) if isinstance(formula, Junction) else formula
    if isinstance(rest, Test):
        _learn_test(field, rest)
    elif isinstance(rest, Junction) and rest.connective == "and":
        for part in rest.parts:
            _learn_formula(field, part)
    elif rest is not True:
        field.facts[rest or Junction("or", ())] = None


def _learn_test(field: Field, test: Test) -> None:
    record(field, test)
    value = test.value
    if value.constant is not None:
        return
    if test.signs == NIL or plain_signs(field, value) == NIL:
        open_factors = (p for p, k in value.factors[1] if k > 0 and 0 in plain_signs(field, p))
        _learn_zero(field, product(open_factors))
    elif len(value.atoms) == 1:
        low, high = interval(field, only := Ratio.atom(min(value.atoms)))
        if low is not None and low == high:
            _learn_zero(field, only - low)


def _learn_zero(field: Field, zero: Ratio) -> None:
    """Solve for an unknown if that is plain, or else keep the equation as a relation."""
    for number in sorted(zero.atoms, key=lambda k: (field.atoms[k].integer, -k)):
        atom, parts = field.atoms[number], zero.by_powers_of(number)
        if atom.kind != "unknown" or max(parts) > 1 or 0 in plain_signs(field, parts[1]):
            continue
        solution = -parts.get(0, Ratio.of(0)) / parts[1]
        value, is_whole = tree(field, solution), field.is_integer(solution)
        if field.is_generic(atom.tree.names | value.names):
            continue
        own_name = atom.tree.children[0].names if atom.tree.children else atom.tree.names
        if own_name.isdisjoint(value.names):
            if (is_whole or not atom.integer) and atom.tree not in field.hints.values:
                field.hints.values[atom.tree] = value
                raise Restart
        elif is_whole and not atom.integer:  # x = floor(x)
            field.hints.integers.add(atom.tree)
            raise Restart
    field.relate(zero)


def _opened(law: Expr) -> tuple[list[str], Expr]:
    names: list[str] = []
    while isinstance(law, App) and law.head == "forall":
        names += law.args[1].names
        law = law.args[0]
    return names, law


def _patterns(body: Expr, names: list[str]) -> Iterator[App]:
    """The entries whose indices fix the quantified names."""
    entries = occurrences(body, "index")
    return (entry for entry in entries if set(map(Var, names)) <= set(entry.args[1:]))


def apply_laws(field: Field, entry: App) -> None:
    """Learn what the conditions for every index say about a new entry."""
    for names, body in map(_opened, list(field.laws)):
        for pattern in _patterns(body, names):
            if pattern.args[0] == entry.args[0] and len(pattern.args) == len(entry.args):
                pairs = zip(pattern.args[1:], entry.args[1:], strict=True)
                values = {v.name: index for v, index in pairs if isinstance(v, Var)}
                _apply(field, substitute(body, {name: values[name] for name in names}))


def formula_for(field: Field, entry: App) -> Expr | None:
    """What a condition such as `r[k] = w[k]/total` makes of an entry."""
    for names, body in map(_opened, field.laws):
        match body:
            case App("=", (App("index", (base, *indices)), value)) if base == entry.args[0]:
                is_general = sorted(map(str, indices)) == sorted(names)
                if (
                    is_general
                    and len(indices) + 1 == len(entry.args)
                    and _is_grounded(field, value)
                ):
                    return substitute(
                        value, dict(zip(map(str, indices), entry.args[1:], strict=True))
                    )
    return None


def _is_grounded(field: Field, value: Expr) -> bool:
    """Whether it uses no entries that have formulas themselves, which might lead in a circle."""
    bodies = (body for _, body in map(_opened, field.laws))
    lefts = (body.args[0] for body in bodies if isinstance(body, App) and body.head == "=")
    defined = {
        target_name(left) for left in lefts if isinstance(left, App) and left.head == "index"
    }
    return defined.isdisjoint(value.names)


def apply_laws_to_index(field: Field, index: Var) -> None:
    """Likewise for a new generic index, with the conditions that no entry would bring up."""
    for law in list(field.laws):
        (body, variable), (names, inner) = law.children, _opened(law)
        if not any(_patterns(inner, names)) or "forall" in inner.heads:
            _apply(field, substitute(body, dict.fromkeys(variable.names, index)))


def _apply(field: Field, instance: Expr) -> None:
    entries = set(occurrences(instance, "index"))
    leads_nowhere = len(entries) == 1 and not instance.heads & {"Sum", "Product"}
    may_apply = field.nesting < MAX_NESTING or leads_nowhere
    if may_apply and ("applied", instance) not in field.memory:
        field.memory["applied", instance] = True
        field.nesting += 1
        try:
            learn(field, instance)
        finally:
            field.nesting -= 1


def has_integer_entries(field: Field, name: str) -> bool:
    for names, body in map(_opened, field.laws):
        match body:
            case App("in", (App("index", (Var(own), *indices)), App("Z" | "set", labels))):
                everywhere = own == name and sorted(map(str, indices)) == sorted(names)
                values = map(constant, labels)
                if everywhere and all(v is not None and v.denominator == 1 for v in values):
                    return True
    return False
