import subprocess
import sys

import pytest

from derive.cli import COMMANDS


@pytest.mark.parametrize(
    ("arguments", "status", "start"),
    [
        (["x + x = 2*x"], 0, "proved: x + x = 2*x"),
        (["-log(p) > 0", "--where", "0 < p < 1"], 0, "proved: -log(p) > 0"),
        (["--where", "-x > 0", "-h*x = h*Abs(x)"], 0, "proved"),
        (["--where=x > 0", "--", "--x = x"], 0, "proved"),
        (["--latex", r"\sqrt{x^2} = |x|"], 0, "proved"),
        (["x/x = 1"], 1, "conditional"),
        (["x[i] + 1 = x[i]"], 1, "refuted: x[i] + 1 = x[i]"),
    ],
)
def test_verdict_and_status(run_derive, arguments, status, start):
    run = run_derive("prove", *arguments)
    assert (run.exit_code, run.stderr) == (status, "")
    assert run.stdout.startswith(start)


def test_a_refutation_shows_the_point_both_values_and_the_marked_fix(run_derive):
    assert run_derive("prove", "(x + 1)**2 = x**2 + 3*x + 1").stdout.splitlines()[1:4] == [
        "  at x = 1, the left side is 4 and the right side is 5",
        "  try (x + 1)**2 = x**2 + 2*x + 1",
        "                          ^",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["prove", "x + = 1"], "column 5"),
        (["prove", "sigmod(x) = 1"], "did you mean 'sigmoid'"),
        (["prove", "x = x", "--where", "x > 1", "--where", "x < 0"], "contradict"),
        (["prove", "9**9**9**9 = 1"], "too large"),
        (["prove", "(" * 5000 + "x" + ")" * 5000 + " = x"], "nested deeper"),
        (["prove", "x = x", "--were", "x > 0"], "--where"),
        (["prove", "x = x", "--where"], "needs a value"),
        (["prove", "x = x", "--time-limit", "nan"], "time limit"),
        (["proof", "x = x"], "Did you mean 'prove'"),
    ],
)
def test_bad_input(run_derive, arguments, message):
    run = run_derive(*arguments)
    assert (run.exit_code, run.stdout) == (2, "")
    assert message in run.stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(run_derive, command):
    assert run_derive(command, "--help").stdout.startswith(f"Usage: derive {command}")


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "derive", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"sympy", "numpy", "rich", "loky", "derive.language"}


def test_a_module_in_the_current_folder_is_not_run(tmp_path):
    for name in ("random", "signal", "tempfile", "loky"):
        (tmp_path / f"{name}.py").write_text("open('ran', 'w')")
    command = [sys.executable, "-P", "-m", "derive", "prove", "φ = φ"]
    run = subprocess.run(command, capture_output=True, cwd=tmp_path)
    assert (run.returncode, run.stderr) == (0, b"")
    assert not (tmp_path / "ran").exists()
