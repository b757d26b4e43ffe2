"""Questions for z3, which sees each atom as a real unknown."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from flint import ctx

from derive.prover.algebra.enclosures import enclose, ends
from derive.prover.algebra.field import (
    ANY,
    NIL,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    SIGNS,
    Field,
    Formula,
    Junction,
    Signs,
    Test,
    atoms_in,
    opposite,
    tests_in,
)
from derive.prover.algebra.ratios import Ratio, Stuck
from derive.prover.algebra.signs import plain_signs, plainly

MAX_WORK, WORK_OF_A_CALL, WORK_OF_GIVING_UP = 40_000, 60, 500
EFFORT = 60_000  # in z3's own steps, which do not depend on the machine
LAST_RESORT_MS = 1_500  # its steps on algebraic numbers can be very long ones
MAX_ALGEBRAIC_DEGREE = 16
MAX_TERMS, MAX_DEGREE, MAX_DIGITS = 120, 24, 120

Model = dict[int, Fraction]
_OPERATORS = {signs: "distinct" if name == "!=" else name for name, signs in SIGNS.items()}


class Solver:
    """A z3 context, made when first needed. One to a proof, so that answers are repeatable."""

    work = 0  # spent on the current question, in normal forms of single nodes

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > MAX_WORK:
            raise Stuck("the search is over its budget")

    @cached_property
    def context(self) -> Any:
        import z3

        return z3.Context()

    def solve(self, atoms: Iterable[int], assertions: Iterable[str]) -> Model | bool:
        """A model, False if there is none, or True if z3 cannot tell."""
        import z3

        self.spend(WORK_OF_A_CALL)
        solver = z3.Tactic("qfnra-nlsat", self.context).solver()
        solver.set(rlimit=EFFORT, timeout=LAST_RESORT_MS)
        declarations = "".join(f"(declare-const a{number} Real)" for number in atoms)
        solver.from_string(declarations + "".join(f"(assert {text})" for text in assertions))
        outcome = solver.check()
        if outcome == z3.unknown:
            self.spend(WORK_OF_GIVING_UP)
        if outcome != z3.sat:
            return bool(outcome != z3.unsat)
        model = solver.model()
        values = {int(d.name()[1:]): model[d] for d in model.decls() if d.name()[0] == "a"}
        return {
            number: Fraction((v.approx(12) if z3.is_algebraic_value(v) else v).as_string())
            for number, v in values.items()
        }


def holds(field: Field, formula: Formula) -> bool:
    """Whether the facts imply the formula, by signs or else by z3."""
    rest = plainly(field, formula)
    if isinstance(rest, bool):
        return rest
    key = ("holds", rest, len(field.facts))
    if key not in field.memory:
        field.memory[key] = satisfy(field, opposite(rest)) is False
    return bool(field.memory[key])


def has_sign(field: Field, value: Ratio, signs: Signs) -> bool:
    return holds(field, Test(value, signs))


def weak_sign(field: Field, value: Ratio) -> int | None:
    """1 if the value is never negative, -1 if it is never positive."""
    if has_sign(field, value, NONNEGATIVE):
        return 1
    return -1 if has_sign(field, value, NONPOSITIVE) else None


def satisfy(
    field: Field, formula: Formula, lemmas: Sequence[Formula] = (), *, all_facts: bool = False
) -> Model | bool:
    """Look for a point of the domain where the formula holds; see `Solver.solve`.

    A fact that is too large is left out, which can only lose a proof.
    """
    if not _is_small(formula):
        return True
    known = [*field.facts, *(Test(zero, NIL) for zero in _tractable_relations(field))]
    used, atoms = related(field, formula, [*filter(_is_small, [*known, *lemmas])], all_facts)
    if not all_facts and len(atoms) == 1 and _are_plain_bounds(formula, *used):
        return True  # the signs have said all that there is to say
    assertions = [_formula(field, part) for part in (formula, *used)]
    assertions += [text for number in sorted(atoms) for text in _about_atom(field, number)]
    return field.solver.solve(sorted(atoms), assertions)


def _are_plain_bounds(*formulas: Formula) -> bool:
    return all(
        isinstance(f, Test) and f.value.is_polynomial and f.value.degree == 1 for f in formulas
    )


def _tractable_relations(field: Field) -> Iterator[Ratio]:
    """z3 computes exactly with algebraic constants, in a time that explodes with their degree."""
    degree = 1
    for zero in field.relations:
        if not field.names(zero):
            degree *= zero.degree
        if field.names(zero) or degree <= MAX_ALGEBRAIC_DEGREE:
            yield zero


def related(
    field: Field, formula: Formula, facts: Iterable[Formula], all_facts: bool = False
) -> tuple[list[Formula], set[int]]:
    """The facts linked to a formula through shared atoms, and all of their atoms."""
    atoms, used = field.closure(atoms_in(formula)), []
    waiting = {fact: field.closure(atoms_in(fact)) for fact in facts}
    while linked := [f for f, own in waiting.items() if all_facts or not own or own & atoms]:
        used += linked
        atoms.update(*map(waiting.pop, linked))
    return used, atoms


def _is_small(formula: Formula) -> bool:
    def fits(value: Ratio) -> bool:
        if value.length + value.denominator.length > MAX_TERMS or value.degree > MAX_DEGREE:
            return False
        bits = (max(abs(c.numerator), c.denominator).bit_length() for c, _ in value.monomials)
        return max(bits, default=0) < 4 * MAX_DIGITS

    return all(fits(test.value) for test in tests_in(formula))


def _about_atom(field: Field, number: int) -> list[str]:
    atom, name = field.atoms[number], f"a{number}"
    texts = [] if atom.signs == ANY else [f"({_OPERATORS[atom.signs]} {name} 0)"]
    if atom.integer:
        texts.append(f"(or (<= {name} (- 1)) (= {name} 0) (>= {name} 1))")
    if not atom.tree.names:
        with ctx.workprec(40):
            enclosure = enclose(field, Ratio.atom(number), {})
            if 2.0**-200 < abs(enclosure) < 2.0**200:
                low, high = ends(enclosure)
                texts.append(f"(<= {_number(low)} {name} {_number(high)})")
    return texts


def _formula(field: Field, formula: Formula) -> str:
    if isinstance(formula, Junction):
        neutral = "true" if formula.connective == "and" else "false"
        parts = " ".join(_formula(field, part) for part in formula.parts)
        return f"({formula.connective} {neutral} {parts})"
    value, signs = formula.value, formula.signs
    if signs not in _OPERATORS:
        return "true" if signs else "false"
    top = _polynomial(value)
    if not value.is_polynomial:
        bottom, below = _polynomial(value.denominator), plain_signs(field, value.denominator)
        top = top if below <= NONNEGATIVE or signs in (NIL, NONZERO) else f"(* {top} {bottom})"
        return f"(and (distinct {bottom} 0) ({_OPERATORS[signs]} {top} 0))"
    if 0 not in signs and (step := field.grid(value)):  # whole numbers keep their distance
        ways = {1: f"(>= {top} {_number(step)})", -1: f"(<= {top} {_number(-step)})"}
        return f"(or false {' '.join(ways[sign] for sign in sorted(signs))})"
    return f"({_OPERATORS[signs]} {top} 0)"


def _polynomial(poly: Ratio) -> str:
    terms = (
        f"(* {_number(scale)} 1{''.join(f' a{atom}' * power for atom, power in powers.items())})"
        for scale, powers in poly.monomials
    )
    return f"(+ 0 0 {' '.join(terms)})"


def _number(value: Fraction) -> str:
    size = f"(/ {abs(value.numerator)} {value.denominator})"
    return f"(- {size})" if value < 0 else size
