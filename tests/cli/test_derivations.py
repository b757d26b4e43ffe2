"""list, verify, show, latex and new, and the same files under pytest."""

import subprocess
import sys
from pathlib import Path

import pytest

SLIPPED = """\
from derive.derivation import Derivation
print("chatter")
d = Derivation("A [red]square")
d.chain("(x + 1)**2").equals("x**2 - 2*x + 1", "expand")
"""


@pytest.fixture
def slipped(run_derive):
    Path("slipped.py").write_text(SLIPPED)
    return "slipped.py"


def test_list(run_derive):
    assert "logistic_loss" in [line.split()[0] for line in run_derive("list").stdout.splitlines()]


def test_the_starter_verifies_typesets_and_compiles(run_derive):
    advice = run_derive("new", "notes/mine.py").stdout.splitlines()[1:]
    runs = [run_derive(*line.split()[1:]) for line in advice]
    assert [run.exit_code for run in runs] == [0, 0, 0]
    verified, typeset, compiled = (run.stdout for run in runs)
    assert verified.split()[:2] == ["proved", "mine"]
    assert r"\documentclass" in typeset
    assert "waiting_loss" in compiled


def test_new_overwrites_nothing(run_derive, slipped):
    assert run_derive("new", slipped).exit_code == 2
    assert Path(slipped).read_text() == SLIPPED
    assert run_derive("new", "notes.txt").exit_code == 2


def test_verify_names_the_line(run_derive, json_report, slipped):
    run = run_derive("verify", slipped)
    assert run.exit_code == 1
    assert run.stdout.startswith("slipped.py:4: refuted")
    assert "try (x + 1)**2 = x**2 + 2*x + 1" in run.stdout
    (record,) = json_report("verify", slipped)["steps"]
    assert (record["derivation"], record["line"]) == ("slipped", 4)


def test_show_has_each_verdict(run_derive, slipped):
    run = run_derive("show", slipped)
    assert run.exit_code == 1
    assert run.stdout.startswith("A [red]square\n")
    assert "refuted     = x**2 - 2*x + 1   [expand]" in run.stdout


def test_latex_of_an_unproved_step_fails_but_is_written(run_derive, slipped):
    run = run_derive("latex", slipped, "--fragment")
    assert run.exit_code == 1
    assert r"\begin" in run.stdout
    assert r"\documentclass" not in run.stdout
    assert "slipped.py:4: refuted" in run.stderr


@pytest.mark.parametrize(
    ("target", "content", "message"),
    [
        ("logistic_los", None, "did you mean 'logistic_loss'"),
        ("absent.py", None, "absent.py"),
        (".", None, "no file"),
        ("empty.py", "", "no Derivation"),
        ("raises.py", "\n1/0", "raises.py:2: ZeroDivisionError"),
    ],
)
def test_verifying_nothing_is_an_error(run_derive, target, content, message):
    if content is not None:
        Path(target).write_text(content)
    run = run_derive("verify", target)
    assert (run.exit_code, run.stdout) == (2, "")
    assert message in run.stderr


def test_pytest_runs_one_test_a_derivation(run_derive, slipped):
    run_derive("new", "sound.py")
    Path("test_maths.py").write_text(
        "from derive.testing import derivation_tests\n"
        "test_maths = derivation_tests('sound.py', 'slipped.py', 'absent.py')\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "-rA", "--disable-plugin-autoload"]
    output = subprocess.run(command, capture_output=True, text=True).stdout
    assert "PASSED test_maths.py::test_maths[sound]" in output
    assert "slipped.py:4: refuted" in output
    assert "2 failed, 1 passed" in output


def test_a_fix_leaves_alone_the_line_that_the_step_before_reached(json_report):
    steps = '.equals("a*(y - x)", "factor").equals("a*x - a*y", "expand")'
    Path("two.py").write_text(f'{SLIPPED}d.chain("y*a - x*a"){steps}')
    fixes = json_report("verify", "two.py")["steps"][2]["fixes"]
    assert fixes
    assert all(fix.startswith("a*(y - x) = ") for fix in fixes)


def test_the_report_leaves_out_that_dimensions_are_whole_numbers(run_derive):
    Path("dot.py").write_text(f'{SLIPPED}d.chain("u @ u", where="u in R^n").equals("1")')
    assert "  where u in R^n\n" in run_derive("verify", "dot.py").stdout
