"""Normal forms of sines and cosines, by the addition formulas."""

from fractions import Fraction

from flint import arb, fmpz_poly

from derive.language.expression import app
from derive.prover.algebra.exponentials import pi, rational_power
from derive.prover.algebra.field import Application, Atom, Field
from derive.prover.algebra.ratios import Ratio
from derive.prover.algebra.trees import tree

Turn = tuple[Ratio, Ratio]  # a cosine and a sine
MAX_TERMS = 5  # of an angle that is taken apart
MAX_MULTIPLE = 24
_HALF = Fraction(1, 2)
MAX_DIVISION = 30  # of pi, for which the cosine's minimal polynomial is used


def turn(field: Field, angle: Ratio) -> Turn:
    result = Ratio.of(1), Ratio.of(0)
    if len(angle.terms) > MAX_TERMS or (len(angle.terms) > 1 and not angle.is_polynomial):
        return _repeated(
            field, _atoms(field, angle * (sign := 1 if angle.leading > 0 else -1)), sign
        )
    for scale, term in angle.terms:
        result = _composed(field, result, _turn_of_term(field, scale, term))
    return _applied(field, angle, result)


def _applied(field: Field, angle: Ratio, values: Turn) -> Turn:
    for name, value in zip(("cos", "sin"), values, strict=True):
        field.applications[Application(name, angle, value)] = None
    return values


def _composed(field: Field, one: Turn, other: Turn) -> Turn:
    (a, b), (c, d) = one, other
    return field.reduce(a * c - b * d), field.reduce(a * d + b * c)


def _repeated(field: Field, step: Turn, count: int) -> Turn:
    if count < 0:
        return _repeated(field, (step[0], -step[1]), -count)
    if count < 2:
        return step if count else (Ratio.of(1), Ratio.of(0))
    half = _repeated(field, _composed(field, step, step), count // 2)
    return _composed(field, half, step) if count % 2 else half


def _turn_of_term(field: Field, scale: Fraction, term: Ratio) -> Turn:
    if term == pi(field):
        scale %= 2
        if (twelfths := scale * 12).denominator == 1:
            return _twelfths_of_pi(field, int(twelfths))
    inverse = field.behind(term, "atan", "asin")
    if inverse and scale.denominator == 1 and abs(scale) <= 64:
        x = inverse.args[0]
        if inverse.kind == "asin":
            return _repeated(field, (rational_power(field, -(x**2) + 1, _HALF), x), int(scale))
        cosine = rational_power(field, x**2 + 1, -_HALF)
        return _repeated(field, (cosine, x * cosine), int(scale))
    unit = field.unit(("angle", tree(field, term)), scale, most=MAX_MULTIPLE)
    return _repeated(field, _atoms(field, term * unit), int(scale / unit))


def _twelfths_of_pi(field: Field, count: int) -> Turn:
    """pi/12 is pi/3 - pi/4."""
    result = Ratio.of(1), Ratio.of(0)
    if count % 6 == 0:
        return _repeated(field, result[::-1], count // 6)
    two, three = (rational_power(field, Ratio.of(n), _HALF) / 2 for n in (2, 3))
    return _repeated(field, _composed(field, (Ratio.of(_HALF), three), (two, -two)), count)


def _atoms(field: Field, angle: Ratio) -> Turn:
    def atom(name: str) -> Ratio:
        written = app(name, tree(field, angle))
        return field.atom(
            (name, angle), lambda: Atom(name, written, (angle,), ball=getattr(arb, name))
        )

    half_turns = angle / pi(field)
    sine = Ratio.of(0) if field.is_integer(half_turns) else atom("sin")
    cosine = atom("cos")
    field.relate(cosine**2 + sine**2 - 1)
    if field.is_integer(half_turns * 2):
        field.relate(cosine * sine)
        field.relate(sine**3 - sine)
    if (part := half_turns.constant) and part.numerator == 1 and part.denominator <= MAX_DIVISION:
        minimal = fmpz_poly.cos_minpoly(2 * part.denominator).coeffs()
        zero = Ratio.sum((cosine * 2) ** power * int(c) for power, c in enumerate(minimal))
        field.relate(field.reduce(zero))
    return _applied(field, angle, (cosine, sine))
