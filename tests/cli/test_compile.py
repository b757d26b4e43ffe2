import runpy
import shlex
from pathlib import Path

import pytest

from derive.codegen import search

DERIVATION = """
from derive.derivation import Derivation

d = Derivation("Mine")
d.define("L(y, f) = {}")
d.chain("L(y, y)").equals("0", "no error")
d.export("L(y, f)", name="my_loss")
"""


def test_a_formula_may_start_with_a_minus_sign(run_derive):
    run = run_derive("compile", "-log(1 - p)", "--where", "0 < p < 1")
    assert run.exit_code == 0
    assert "hessian, float64: worst" in run.stderr
    exec(run.stdout, module := {})
    assert module["formula"](1e-30) == 1e-30


def test_check_sees_a_changed_derivation_from_another_folder(run_derive, monkeypatch):
    source, made = Path("mine.py").resolve(), Path("code/made.py").resolve()
    source.write_text(DERIVATION.format("(f - y)**2"))
    made.parent.mkdir()
    assert run_derive("compile", "mine.py:my_loss", "-o", "code/made.py").exit_code == 0
    assert runpy.run_path(str(made))["my_loss"].gradient(1, 4) == 6
    monkeypatch.chdir("code")
    assert run_derive("compile", "--check", "made.py").exit_code == 0
    source.write_text(DERIVATION.format("(f - y)**4/4"))
    stale = run_derive("compile", "--check", "made.py")
    assert (stale.exit_code, "out of date" in stale.stdout) == (1, True)


def test_check_compares_with_a_given_formula(run_derive):
    run_derive("compile", "x**2", "-o", "made.py")
    assert run_derive("compile", "--check", "made.py").exit_code == 0
    assert run_derive("compile", "x^2", "--check", "made.py").exit_code == 0
    assert run_derive("compile", "x**3", "--check", "made.py").exit_code == 1


def test_an_unproved_derivation_is_not_compiled(run_derive):
    Path("mine.py").write_text(DERIVATION.format("(f + y)**2"))
    run = run_derive("compile", "mine.py")
    assert (run.exit_code, run.stdout) == (2, "")
    assert "mine.py:6" in run.stderr


@pytest.mark.parametrize("arguments", [("x**2", "-o", "own.py"), ("--check", "own.py")])
def test_a_file_of_the_users_own_is_left_alone(run_derive, arguments):
    Path("own.py").write_text("work = 1\n")
    run = run_derive("compile", *arguments)
    assert (run.exit_code, Path("own.py").read_text()) == (2, "work = 1\n")
    assert "was not written by" in run.stderr


def test_poor_accuracy_is_a_finding(run_derive, monkeypatch):
    monkeypatch.setattr(search, "candidates", lambda *_: [])
    run = run_derive("compile", "exp(x) - 1")
    assert (run.exit_code, "inaccurate" in run.stderr) == (1, True)


def test_the_advice_for_a_stale_file_makes_it_again(run_derive):
    run_derive("compile", "a*x**2", "--wrt", "x", "--where", "a > 0", "-o", "made.py")
    made = Path("made.py").read_text()
    Path("made.py").write_text(made.replace('"fingerprint": "', '"fingerprint": "old'))
    advice = run_derive("compile", "--check", "made.py").stdout.partition("run derive ")[2]
    assert run_derive(*shlex.split(advice)).exit_code == 0
    assert Path("made.py").read_text() == made


def test_derivatives_are_by_one_variable(run_derive):
    assert "by one variable" in run_derive("compile", "w*l", "--wrt", "w,l").stderr
