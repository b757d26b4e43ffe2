"""Hold derive's verdict on a random case against the oracle."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import islice, product
from random import Random

import numpy as np
from mpmath import mp

from derive.errors import InputError
from derive.language.claim import read_claim
from derive.verify.decision import judged
from tests.soundness.generator import generate
from tests.soundness.oracle import det, each, value
from tests.soundness.scalars import DIGITS, Undefined, Unsure, real, sign

_SPECIAL = "0 0 1 1 -1 -1 2 -2 1/2 -1/2 3/2 3 -3 3/5 -4/5 4/5 50"
_DECLARATION = re.compile(r"(\w+) (in R\^|in Sym|in SPD|random|independent)|\w+: R")
_FAILS_IF = {"=": (-1, 1), "!=": (0,), "<": (0, 1), "<=": (1,), ">": (-1, 0), ">=": (-1,)}


@dataclass(frozen=True)
class Ruling:
    case: object
    verdict: str
    is_checked: bool = False  # the oracle could say something about it
    fault: str | None = None


def rule(seed):
    case = generate(seed)
    try:
        claim = read_claim(case.claim, case.where)
    except InputError:  # a slip can put a vector in the place of a matrix
        return Ruling(case, "unread")
    try:
        result = judged(claim)
    except Exception as error:
        if isinstance(error, InputError) and "contradict" in error.message:
            return assess(case, "contradictory")
        return Ruling(case, "crashed", True, repr(error))
    return assess(case, str(result.verdict), result.conditions, result.counterexample)


def assess(case, verdict, conditions=(), counterexample=None):
    with mp.workdps(DIGITS):
        if verdict == "refuted":
            faults = _against_refutation(case, counterexample)
        elif verdict == "contradictory":
            faults = [f"{point} is in the domain" for point in islice(_points(case), 1)] or [None]
        elif verdict in {"proved", "conditional"}:
            count = 4 if re.search("Integral|hessian", case.claim) else 16
            faults = [f for p in islice(_points(case), count) for f in _at(case, p, conditions)]
        else:
            faults = []
    return Ruling(case, verdict, bool(faults), next(filter(None, faults), None))


def _at(case, point, conditions):
    """One finding if the oracle is sure: a fault, or None."""
    with suppress(Unsure):
        try:
            if not _holds(case, point):
                return [f"fails at {point}"]
        except Undefined:
            with suppress(Undefined):
                if all(_is_met(condition, point) for condition in conditions):
                    return [f"undefined at {point}, given {conditions}"]
        return [None]
    return []


def _against_refutation(case, counterexample):
    with suppress(Unsure):
        point = _read_point(counterexample)
        try:
            if case.topic == "optima":
                # The grid alone is too coarse to part two optima that lie close together.
                shown = re.findall(r"= ([-+.\de]+)\)", counterexample.left + counterexample.right)
                orders = [_ranking(side, case, point, shown) for side in (case.left, case.right)]
                return ["the objectives rank alike"] if orders[0] == orders[1] else [None]
            if not _is_in_domain(case, point):
                return [f"{counterexample} is outside the domain"]
            if not _holds(case, point):
                return [None]
        except Undefined:
            return [f"a side is undefined at {counterexample}"]
        if not _is_hairline(counterexample):
            return [f"holds at {counterexample}"]
    return []


def _is_hairline(counterexample):
    """Whether the gap that derive reports is too small for the oracle to see."""
    number = r"-?\d+(?:/\d+|(?:\.\d+)?(?:e-?\d+)?)"
    left, right = (re.findall(number, s) for s in (counterexample.left, counterexample.right))
    right = right * len(left) if len(right) == 1 else right
    pairs = [(mp.mpmathify(a), mp.mpmathify(b)) for a, b in zip(left, right, strict=False)]
    return "differ" in counterexample.right or all(
        abs(a - b) < 1e-5 * (1 + abs(a)) for a, b in pairs
    )


def _holds(case, point):
    if case.topic == "optima":
        return _ranking(case.left, case, point)[:1] == _ranking(case.right, case, point)[:1]
    tolerance = 1e-7 if re.search("Integral|Limit|oo", case.claim) else 1e-15

    def entry_holds(left, right):
        gap = left + -right
        if isinstance(gap, Fraction):
            return sign(gap) not in _FAILS_IF[case.relation]
        if abs(gap) > tolerance * (1 + abs(real(left))):
            return sign(gap) not in _FAILS_IF[case.relation]
        if 0 in _FAILS_IF[case.relation]:
            raise Unsure("a tie")
        return True

    try:
        sides = value(case.left, point), value(case.right, point)
    except Undefined:  # a ratio that rounds to 1 looks divergent, and the closed form is unsure
        value(case.right, point)
        raise
    if any(abs(real(x)) > 1e30 for side in sides for x in np.ravel(side)):
        raise Unsure("rounding may show")
    return (any if case.relation == "!=" else all)(np.ravel(each(entry_holds, *sides)))


def _ranking(side, case, point, also=()):
    """The allowed points of a grid, in groups from the best to the worst."""
    body, name = re.fullmatch(r"argm..\((.*), (\w+)\)", side).groups()
    groups = defaultdict(set)
    for x in (*(Fraction(k, 4) for k in range(-12, 13)), *map(Fraction, also)):
        with suppress(Undefined):
            if _is_in_domain(case, at := {**point, name: x}):
                score = real(value(body, at)) * (1 if side.startswith("argmin") else -1)
                if score and not 1e-20 < abs(score) < 1e20:
                    raise Unsure("rounding may show")
                groups[mp.mpf(mp.nstr(score, 90))].add(x)
    return [groups[score] for score in sorted(groups)]


def _is_met(condition, point):
    """For every index that is not a variable of the claim, and at every outcome."""
    indices = set(re.findall(r"\b[uv]\[([a-z]\d*)\]", condition))
    indices -= set(re.findall(r"\((\w+), ", condition)) | point.keys() - {"i"}
    return all(
        value(condition, {**point, **drawn, **dict(zip(indices, map(Fraction, at), strict=True))})
        for at in product(range(-6, 12), repeat=len(indices))
        for _, drawn in (point.get("outcomes") or [(1, {})])
    )


def _is_in_domain(case, point):
    for condition in sorted(case.where, key=lambda text: "[" in text):  # the cheap ones first
        if not _DECLARATION.match(condition):
            # A counterexample lists only the entries of a sequence that matter.
            if listed := re.fullmatch(r"([uv])\[i\] (.*)", condition):
                entries = point[listed[1]].values()
                is_met = all(value(f"x {listed[2]}", {"x": entry}) for entry in entries)
            else:
                is_met = _is_met(condition, point)
        else:
            is_met = _is_as_declared(condition, point)
        if not is_met:
            return False
    counts_from_one = "Sum" in case.claim or "Product" in case.claim
    is_declared = any(re.match(r"n (in Z|>=)", condition) for condition in case.where)
    return is_declared or not counts_from_one or point.get("n", 1) >= 1


def _is_as_declared(condition, point):
    name, *_, last = condition.split()
    if "independent" in condition:
        chances = defaultdict(Fraction)
        for chance, drawn in point["outcomes"]:
            for key in ((drawn[name], drawn[last]), (drawn[name], None), (None, drawn[last])):
                chances[key] += chance
        return all(
            p == chances[a, None] * chances[None, b]
            for (a, b), p in list(chances.items())
            if None not in (a, b)
        )
    if last.startswith(("Sym", "SPD")):
        matrix = point[name]
        corners = (det(matrix[: k + 1, : k + 1]) for k in range(len(matrix)))
        return (matrix == matrix.T).all() and ("Sym" in last or all(sign(c) > 0 for c in corners))
    return True


def _read_point(counterexample):
    def number(x):
        if isinstance(x, tuple):
            return np.array([number(entry) for entry in x], object)
        if isinstance(x, dict):
            return _Listed({index: number(entry) for index, entry in x.items()})
        if not isinstance(x, Fraction | str):
            raise Unsure("an irrational point")
        return x

    point = {name: number(x) for name, x in counterexample.items()}
    chances = point.pop("probabilities", ())
    randoms = {name: point.pop(name) for name in "XYW" if name in point}
    outcomes = [(p, {name: xs[k] for name, xs in randoms.items()}) for k, p in enumerate(chances)]
    # A closed form can lose a variable, and then any value of it must do.
    return {"x": Fraction(2, 7), "y": Fraction(3, 7), **point, "outcomes": outcomes}


def _points(case):
    rng = Random(str(case))

    def number():
        ordinary = f"{rng.randint(-290, 290)}/97"
        return Fraction(rng.choice(_SPECIAL.split()) if rng.random() < 0.6 else ordinary)

    def array(*shape):
        return np.array([number() for _ in range(np.prod(shape))], object).reshape(shape)

    @cache
    def entries(name):
        rules = [c.replace(f"{name}[i]", "x") for c in case.where if c.startswith(f"{name}[i]")]
        return [x for x in array(60) if all(value(rule, {"x": x}) for rule in rules)]

    def sequence(name):
        return _Listed({index: rng.choice(entries(name)) for index in range(-6, 12)})

    for _ in range(150):
        point = {"x": number(), "y": number(), "f": rng.choice(["x**2 - x", "exp(x)", "sin(x)"])}
        point |= {name: Fraction(rng.randint(-3, 5)) for name in ("n", "i", "j")}
        if case.topic == "sums":
            point |= {"u": sequence("u"), "v": sequence("v")}
            if "Sum(u[i], (i, 1, n)) = 1" in case.where and point["n"] > 0:
                point["u"][1] += 1 - value("Sum(u[i], (i, 1, n))", point)
        if case.topic == "arrays":
            d = rng.choice((1, 2, 2, 3))
            square, root = array(d, d), array(d, d)
            point |= {"d": Fraction(d), "A": array(d, d), "S": root.dot(root.T), "w": array(d)}
            point |= {"B": square + square.T if "B in Sym(d)" in case.where else square}
            point |= {"z": array(d)}
        if case.topic == "moments":
            x, y, w = array(3, 2)
            x = np.array([Fraction(0), Fraction(1)]) if "X in {0, 1}" in case.where else x
            second, third = (rng.choice([(0, 0, 1, 1), (0, 1, 0, 1), (0, 1, 1, 0)]) for _ in "YW")
            point["outcomes"] = [
                (Fraction(1, 4), {"X": x[k // 2], "Y": y[second[k]], "W": w[third[k]]})
                for k in range(4)
            ]
        with suppress(Undefined, Unsure):
            if _is_in_domain(case, point):
                yield point


class _Listed(dict):
    """The known entries of a sequence."""

    def __missing__(self, index):
        raise Unsure("an entry that is not listed")

    def copy(self):
        return _Listed(self)
