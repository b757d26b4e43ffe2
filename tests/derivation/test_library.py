"""Every step of the library is proved, and no longer is once it has been spoiled."""

import os
from dataclasses import replace
from functools import cache
from random import Random

import pytest

from derive import numeric, prover
from derive.derivation import library, load
from derive.language.expression import App, Num, joined, lift, places, replace_at
from derive.render.document import document

# By default the prover meets one change of each step, taking the three kinds in turn.
FULL = bool(os.environ.get("DERIVE_FULL_TESTS"))


@cache
def checked(derivation):
    return derivation.verify(time_limit=60)


@pytest.mark.parametrize("name", library())
def test_every_step_is_proved_and_every_slip_refuted(name):
    (derivation,) = load(name)
    expected = {"definition": "given", "slip": "refuted"}
    steps = zip(derivation.statements, checked(derivation), strict=True)
    assert [
        (step.line, step.result)
        for statement, step in steps
        if step.result.verdict != expected.get(statement.kind, "proved")
    ] == []


def spoiled(line, random):
    """A changed sign, a changed constant and a dropped term, each at a random place."""
    values = [(path, node) for path, node in places(line) if is_open_to_change(line, path)]
    sums = [(path, node) for path, node in values if isinstance(node, App) and node.head == "+"]
    numbers = [(path, node) for path, node in values if isinstance(node, Num)]
    path, node = random.choice(values)
    yield replace_at(line, path, -node)
    path, node = random.choice(numbers or values)
    yield replace_at(line, path, lift(node.value + 1) if numbers else 2 * node)
    if sums:
        path, node = random.choice(sums)
        dropped = random.randrange(len(node.args))
        yield replace_at(line, path, joined("+", node.args[:dropped] + node.args[dropped + 1 :]))


def is_open_to_change(line, path):
    """A value: no bound variable, limit, index, order of a derivative, condition or set."""
    node = line
    for position in path:
        head = getattr(node, "head", "")
        takes_one_value = head in {"Sum", "Product", "Integral", "argmin", "argmax", "Subs"}
        takes_one_value |= head in {"diff", "grad", "hessian"}
        if head in {"index", "eye"} or (takes_one_value and position):
            return False
        if head == "Piecewise" and position % 2:
            return False
        node = node.children[position]
    return getattr(node, "head", "") not in {"argmin", "argmax"}


@pytest.mark.parametrize("name", library())
def test_no_spoiled_step_is_proved(name):
    """The prover is asked alone, so that the numerical check cannot cover for it."""
    (derivation,) = load(name)
    random, proved, altered = Random(name), [], 0
    steps = [statement.claim for statement in derivation.statements if statement.kind == "step"]
    for turn, claim in enumerate(steps):
        mutants = [replace(claim, right=right) for right in spoiled(claim.right, random)]
        failing = [mutant for mutant in mutants if not numeric.screen(mutant)]
        altered += len(failing)
        for mutant in failing if FULL or not failing else [failing[turn % len(failing)]]:
            proof = prover.prove(mutant, thorough=FULL)
            proved += [mutant] * (proof.found and not proof.missing)
    assert altered > len(steps) / 2
    assert proved == []


def test_the_library_is_typeset_with_no_line_off_the_page(pdflatex):
    derivations = load("all")
    steps = [step for derivation in derivations for step in checked(derivation)]
    assert "Overfull" not in pdflatex(document(derivations, steps))
