"""Every step of the library is proved, and no longer is once it has been spoiled."""

from dataclasses import replace
from random import Random

import pytest

from derive import numeric, prover
from derive.derivation import library, load
from derive.language.expression import App, Num, joined, lift, places, replace_at


@pytest.mark.parametrize("name", library())
def test_every_step_is_proved_and_every_slip_refuted(name):
    (derivation,) = load(name)
    expected = {"definition": "given", "slip": "refuted"}
    steps = zip(derivation.statements, derivation.verify(time_limit=60), strict=True)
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
    random, altered = Random(name), 0
    steps = [statement.claim for statement in derivation.statements if statement.kind == "step"]
    for claim in steps:
        for right in spoiled(claim.right, random):
            mutant = replace(claim, right=right)
            if not numeric.screen(mutant):
                altered += 1
                proof = prover.prove(mutant, thorough=False)
                assert not proof.found or proof.missing, mutant
    assert altered >= len(steps)
