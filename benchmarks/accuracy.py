"""Measure `derive.compile` and the library's losses beside SymPy's `lambdify`; print Markdown.

    python benchmarks/accuracy.py [--full] [MORE.jsonl ...]

Errors are in conditioned ULP, over the value, gradient and Hessian at points that the search did
not use. Every continuous input ranges from 1e-300 to 1e300. Times are for the value with the
gradient on a million everyday inputs. --full adds the harder formulas, and uses more points.
"""

import argparse
import json
import statistics
import time
import timeit
from pathlib import Path

import numpy as np
import sympy

import derive
from derive import losses
from derive.codegen.accuracy import ACCURATE, POOR, errors, reference
from derive.codegen.problems import read_problem
from derive.codegen.program import OUTPUTS
from derive.codegen.sampling import is_everyday, sample
from derive.language.symbolic import to_sympy

CASES = Path(__file__).parent / "cases"
SEED, TIMED = 2024, 1_000_000


def lambdified(problem, orders):
    expr = to_sympy(problem.formula)
    symbols = {symbol.name: symbol for symbol in expr.free_symbols}
    outputs = [expr.diff(symbols[problem.wrt], order) for order in orders]
    return sympy.lambdify([symbols[name] for name in problem.args], outputs, "scipy", cse=True)


def judged(results, truth, unit):
    """The errors at the points that have a true value, and the number of wrong NaN or inf."""
    results = np.array([np.broadcast_to(result, truth.shape[1]) for result in results], float)
    wrong = np.isfinite(truth) & ~np.isfinite(results)
    return errors(results, truth, unit)[~np.isnan(truth)], wrong.sum()


def seconds(function, columns):
    return min(
        timeit.repeat(lambda: function(*columns), timer=time.process_time, number=1, repeat=4)
    )


def compare(file, count):
    scores, building, ratios = {"derive": [], "`lambdify`": []}, [], []
    for case in map(json.loads, file.read_text("utf-8").splitlines()):
        start = time.process_time()
        code = derive.compile(case["expr"], case["args"], case["wrt"], case["where"])
        building.append(time.process_time() - start)
        points = sample(code.problem, count, SEED)
        columns, truth = list(points.values()), reference(code.problem, points)
        scores["derive"].append(judged([getattr(code, o)(*columns) for o in OUTPUTS], *truth))
        scores["`lambdify`"].append(judged(lambdified(code.problem, range(3))(*columns), *truth))
        picked = np.random.default_rng(0).choice(is_everyday(points).nonzero()[0], TIMED)
        columns, naive = [column[picked] for column in columns], lambdified(code.problem, range(2))
        ratios.append(seconds(code.value_and_gradient, columns) / seconds(naive, columns))
    for (tool, found), ratio in zip(
        scores.items(), [statistics.geometric_mean(ratios), 1], strict=True
    ):
        accurate = statistics.mean(np.mean(error <= ACCURATE) for error, _ in found)
        whole = sum(error.max() <= POOR for error, _ in found)
        wrong = f"{sum(wrong for _, wrong in found):,} of {sum(e.size for e, _ in found):,}"
        built = f"{statistics.median(building):.1f} s, {max(building):.1f} s" * (tool == "derive")
        cells = [file.name, tool, f"{accurate:.2%}", f"{whole} of {len(found)}", wrong]
        print("|", " | ".join([*cells, f"{ratio:.2f}x", built]), "|", flush=True)


def library(count):
    print("| Loss, worst error | Value | Gradient | Hessian |\n|---|---|---|---|")
    for name in losses.__all__:
        problem, loss = read_problem(name, verify=False), getattr(losses, name)
        points = sample(problem, count, SEED)
        results = np.array([getattr(loss, output)(**points) for output in OUTPUTS])
        worst = errors(results, *reference(problem, points)).max(axis=1)
        print(f"| `{name}` |", " | ".join(f"{error:.1f}" for error in worst), "|", flush=True)


@np.errstate(all="ignore")
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--full", action="store_true")
    options = parser.parse_args()
    files = [CASES / "formulas.jsonl", *[CASES / "harder_formulas.jsonl"] * options.full]
    print(
        f"| Formulas | Tool | Within {ACCURATE} ULP | Within {POOR} everywhere | Wrong NaN or inf "
        "| Time | To compile: median, most |\n|---|---|---|---|---|---|---|"
    )
    for file in options.files or files:
        compare(file, 1000)
    print()
    library(10_000 if options.full else 1000)


if __name__ == "__main__":
    main()
