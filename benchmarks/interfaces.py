"""Time all that users call, on a usual input and on ten times as much, and print a Markdown table.

    python benchmarks/interfaces.py

Each row is a new process. "Cold" is its wall time, start-up included; "warm" is the same Python
call made again. Memory is the peak of the largest process, and needs a POSIX system.
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import chain
from pathlib import Path
from random import Random

NOTE = Path(__file__).parents[1] / "tests" / "documents" / "notes" / "poisson_regression.md"
DERIVATION = """
from derive.derivation import Derivation

chain = Derivation("Many steps").chain("softplus(x)")
for k in range(1, {steps} + 1):
    chain.equals(f"log(exp({{k}}) + exp(x + {{k}})) - {{k}}", "take out a factor")
"""
TWICE = """
import time, derive
{setup}
{call}
start = time.perf_counter()
{call}
print(time.perf_counter() - start)
"""


def identity(terms):
    left = " + ".join(f"softplus(x{k}) - softplus(-x{k})" for k in range(terms))
    return left + " = " + " + ".join(f"x{k}" for k in range(terms))


def write_inputs(folder):
    random = Random(0)
    for scale in (1, 10):
        (folder / f"steps{scale}.py").write_text(DERIVATION.format(steps=50 * scale))
        (folder / f"note{scale}.md").write_text(NOTE.read_text("utf-8") * scale, "utf-8")
        rows = ([random.gauss(0, 1) for _ in range(10)] for _ in range(10_000 * scale))
        lines = (
            ",".join(f"{x:.5f}" for x in row) + f",{int(row[0] > random.gauss(0, 1))}\n"
            for row in rows
        )
        header = ",".join(f"x{k}" for k in range(10)) + ",y\n"
        with (folder / f"table{scale}.csv").open("w") as file:  # a child inherits our peak memory
            file.writelines(chain([header], lines))


def commands():
    yield "`derive --help`", "", ["--help"]
    yield "`derive list`", "", ["list"]
    yield "`derive prove`", "a slip, with fixes", ["prove", "tanh(x) = 2*sigmoid(x) - 1"]
    for terms in (2, 20):
        yield "`derive prove`", f"{terms} variables", ["prove", identity(terms)]
    yield "`derive verify all`", "the library", ["verify", "all"]
    for name in ("verify", "show", "latex"):
        for scale in (1, 10):
            yield f"`derive {name}`", f"{50 * scale} steps", [name, f"steps{scale}.py"]
    yield "`derive latex logistic_loss`", "", ["latex", "logistic_loss"]
    for scale in (1, 10):
        lines = NOTE.read_text("utf-8").count("\n") * scale
        yield "`derive check`", f"{lines} lines", ["check", f"note{scale}.md"]
    for target in ("log(cosh(f - y))", "logistic_loss", "focal_loss"):
        yield "`derive compile`", f"`{target}`", ["compile", target]
    for scale in (1, 10):
        yield (
            "`derive fit`",
            f"{10_000 * scale:,} x 10",
            ["fit", f"table{scale}.csv", "--target", "y"],
        )
    yield "`derive plot`", "two losses", ["plot", "logistic_loss", "hinge_loss", "-o", "plot.png"]
    yield "`derive new`", "", ["new", "mine.py"]


def calls():
    yield "`import numpy`", "for comparison", "", "import numpy"
    yield "`from derive.losses import ...`", "", "", "from derive.losses import logistic_loss"
    for terms in (2, 20):
        yield "`derive.prove`", f"{terms} variables", "", f"derive.prove({identity(terms)!r})"
    yield "`derive.compile`", "`log(cosh(f - y))`", "", "derive.compile('log(cosh(f - y))')"
    yield "`derive.audit`", "`exp(x)`", "import numpy as np", "derive.audit(np.exp, 'exp(x)')"
    for rows in (10_000, 100_000):
        setup = (
            "import numpy as np; rng = np.random.default_rng(0);"
            f"X = rng.normal(size=({rows}, 10)); y = X[:, 0] > rng.normal(size={rows})"
        )
        yield "`derive.fit`", f"{rows:,} x 10", setup, "derive.fit(X, y)"


def run(arguments, folder):
    """Wall seconds, peak MiB, and what was printed."""
    start = time.perf_counter()
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([sys.executable, *arguments], cwd=folder, **streams) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode > 1:
        raise SystemExit(printed)
    peak = usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
    return time.perf_counter() - start, peak, printed


def main():
    print("| Call | Input | Cold, s | Warm, s | Peak MiB |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        for name, size, arguments in commands():
            seconds, peak, _ = run(["-m", "derive", *arguments], folder)
            print(f"| {name} | {size} | {seconds:.2f} | | {peak:.0f} |", flush=True)
        for name, size, setup, call in calls():
            seconds, peak, printed = run(["-c", TWICE.format(setup=setup, call=call)], folder)
            warm = float(printed)
            print(
                f"| {name} | {size} | {seconds - warm:.2f} | {warm:.3f} | {peak:.0f} |", flush=True
            )


if __name__ == "__main__":
    main()
