"""Keep the factors of a form away from overflow and underflow."""

from functools import cache

from flint import arb

from derive.codegen.forms.algebra import LOG, ONE, Algebra, rules_for
from derive.codegen.forms.sums import Atom, Product, Sum, atom, single, total, unbracketed


def is_plain(product: Product) -> bool:
    """A constant, or one variable or function: it is in range if the inputs are."""
    varying = [(a.kind, p) for a, p in product if not a.is_constant and a.kind != "label"]
    return varying in ([], [("leaf", 1)], [("call", 1)])


def in_range(terms: Sum, algebra: Algebra, limit: float) -> Sum:
    """An equal sum whose atoms, exponentials apart, lie between 1/limit and limit at the point.

    A sum that might leave that range becomes its largest term times 1 + ..., and a function at an
    extreme argument gives up its leading part.
    """
    sizes = algebra.sizes

    def is_extreme(size: arb) -> bool:
        return not 1 / limit < abs(size) < limit

    def grouped(terms: Sum) -> Sum:
        sign = -ONE if sizes.value(terms) < 0 else ONE
        return terms if len(terms) < 2 else sign * atom("group", sign * terms)

    def of_sum(terms: Sum) -> Sum:
        terms = total(of_term(Sum([term])) for term in terms)
        if len(terms) < 2 or is_plain((largest := sizes.ranked(terms)[0])[0]):
            return unbracketed(terms)
        return Sum([largest]) * grouped(terms * Sum([largest]) ** -1)

    def of_term(term: Sum) -> Sum:
        ((product, coefficient),) = term
        result = single((), coefficient)
        for part, power in product:
            new = of_atom(part)
            result *= single([(part, power)]) if new is None else algebra.raise_term(new, power)
        return result

    @cache
    def of_atom(part: Atom) -> Sum | None:
        if part.is_constant or part.kind not in ("group", "call"):
            return None
        argument = part.args[0]
        if part.kind == "group":
            return grouped(of_sum(argument))
        if not (is_extreme(sizes.value(argument)) or is_extreme(sizes.atom(part))):
            return None
        if part.tree == LOG:
            new: Sum | None = algebra.logs(grouped(of_sum(argument)))
        else:
            assert part.tree is not None
            rules = (rule for rule in rules_for(part.tree) if not rule.splits)
            applied = (algebra.apply(rule, argument) for rule in rules)
            new = next((found for found in applied if found is not None), None)
        return None if new is None or new.key == single([(part, 1)]).key else grouped(of_sum(new))

    return of_sum(terms)
