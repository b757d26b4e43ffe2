"""Whole notes: silence on correct work, and one alarm for each slip.

In notes/, `<<right ~~ wrong>>` marks a place where a slip can be planted.
"""

import re
from pathlib import Path

import pytest

HERE = Path(__file__).parent
MARK = re.compile("<<(.*?) ~~ (.*?)>>")
NOTES = {path.name: path.read_text("utf-8") for path in sorted((HERE / "notes").iterdir())}
SLIPS = [(name, mark.start()) for name, text in NOTES.items() for mark in MARK.finditer(text)]
WRONG_LINES = {
    "binomial_mle_zh.md": [21],
    "counts_prior.tex": [],
    "gaussian_kl.md": [14, 37],
    "logistic_gradient.md": [23],
    "reused_symbols.md": [],
    "ridge.tex": [21],
    "running_variance.ipynb": [3],
    "softmax_notes.md": [],
}


def refuted(steps):
    assert not [step for step in steps if step.result.error]
    return [step.line for step in steps if step.result.verdict == "refuted"]


@pytest.mark.parametrize("name", NOTES)
def test_correct_notes_raise_no_alarm(steps, name):
    assert refuted(steps(MARK.sub(r"\1", NOTES[name]), name)) == []


@pytest.mark.parametrize(("name", "start"), SLIPS)
def test_a_planted_slip_is_found_on_its_line(steps, name, start):
    text = MARK.sub(lambda mark: mark[2 if mark.start() == start else 1], NOTES[name])
    line = NOTES[name].count("\n", 0, start) + 1
    assert refuted(steps(text, name, around=line)) == [line]


@pytest.mark.parametrize("name", WRONG_LINES)
def test_examples(steps, name):
    text = (HERE / "examples" / name).read_text("utf-8")
    assert refuted(steps(text, name)) == WRONG_LINES[name]
