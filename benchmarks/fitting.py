"""Time `derive.fit` and `derive fit` beside their fastest peers, and print Markdown tables.

    python benchmarks/fitting.py [--full]

Each peer runs at the loosest tolerance, in powers of ten, at which it comes within a relative 1e-8
of the least objective. A peer that is clearly beaten by another is given up. derive runs with its
defaults. Times are the best of several runs.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from glum import GeneralizedLinearRegressor
from scipy import sparse
from scipy.stats import gmean
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor, Ridge
from sklearn.svm import SVC, LinearSVC

import derive
from derive import losses

GAP = 1e-8
SHAPES = [(1000, 10), (10_000, 30), (100_000, 50), (1_000_000, 20), (50_000, 400)]
KINDS = [
    "independent",
    "correlated",
    "unscaled",
    "sorted",
    "rare class",
    "indicators",
    "heavy tails",
]
PEER_COMMAND = """
import sys, pandas
from sklearn.linear_model import LogisticRegression
table = pandas.read_csv(sys.argv[1], engine="pyarrow")
y = table.pop("y")
print(LogisticRegression(solver="newton-cholesky", tol=1e-6).fit(table, y).coef_)
"""


def dense_data(n, d, kind):
    """X, its true scores, and labels of -1 and 1."""
    rng = np.random.default_rng(0)
    X = rng.standard_t(2, (n, d)) if kind == "heavy tails" else rng.standard_normal((n, d))
    if kind in ("correlated", "unscaled"):
        X = X @ np.linalg.cholesky(0.9 ** np.abs(np.subtract.outer(range(d), range(d)))).T
    coef = 2 * rng.standard_normal(d) / d**0.5
    if kind == "indicators":
        X[:, d // 2 :] = rng.random((n, d - d // 2)) < max(2e-4, 5 / n)
        coef[d // 2 :] *= d**0.5 / 2
    scores = X @ coef + (-6 if kind == "rare class" else 0.3)
    y = np.where(rng.logistic(size=n) < scores, 1.0, -1.0)
    if kind == "unscaled":
        X = (X + rng.normal(0, 3, d)) * 10 ** rng.uniform(-2, 3, d)
    rows = np.lexsort((X[:, 0], y)) if kind == "sorted" else slice(None)
    return X[rows], scores[rows], y[rows]


def sparse_data(n, d, words):
    """Like counts of words, a few of which are common."""
    rng = np.random.default_rng(0)
    frequency = 1 / (np.arange(d) + 10)
    columns = rng.choice(d, n * words, p=frequency / frequency.sum())
    X = sparse.csr_matrix((rng.random(n * words), (np.arange(n).repeat(words), columns)), (n, d))
    return X, np.where(rng.logistic(size=n) < X @ rng.standard_normal(d), 1.0, -1.0)


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def best_time(work):
    time.sleep(0.15)  # the threads of the library before keep spinning for a while
    times = [timed(work)[0]]
    while len(times) < 2 or (sum(times) < 0.4 and len(times) < 30):
        times.append(timed(work)[0])
    return min(times)


def solvers(estimator, *names, **options):
    return {f"scikit-learn {name}": partial(estimator, solver=name, **options) for name in names}


def glum(family, alpha):
    def make(tol):
        return GeneralizedLinearRegressor(family=family, alpha=alpha, l1_ratio=0, gradient_tol=tol)

    return {"glum": make}


def race(title, X, y, loss, l2, peers, gap=GAP):
    """Print one row of a table, and return how many times faster derive is."""
    function = getattr(losses, loss)
    peer_labels = (y > 0).astype(float) if function.labels else y

    def objective(coef, intercept):
        coef = np.ravel(coef)
        return function(y, X @ coef + intercept).sum() + l2 / 2 * coef @ coef

    ours = partial(derive.fit, X, y, loss, l2)
    model = ours()
    exact = ours(method="newton") if X.shape[1] <= 1000 else model
    least = objective(exact.coef, exact.intercept)
    our_gap = (objective(model.coef, model.intercept) - least) / abs(least)
    assert our_gap <= GAP

    our_time = best_time(ours)
    fastest, winner = np.inf, "none reaches the gap"
    for name, make in peers.items():
        for tolerance in 10.0 ** -np.arange(2, 13):
            work = partial(make(tol=tolerance).fit, X, peer_labels)
            seconds, peer = timed(work)
            if seconds > 2 * fastest + 0.01:
                break
            if objective(peer.coef_, peer.intercept_) - least <= gap * abs(least):
                fastest, winner = min((fastest, winner), (min(seconds, best_time(work)), name))
                break
    return row(f"{title}, {X.shape[0]:,} x {X.shape[1]:,}", our_time, fastest, winner)


def heading(title):
    print(f"\n| {title} | derive, ms | Fastest peer, ms | Peer | Ratio |\n|---|--:|--:|---|--:|")


def row(title, ours, theirs, peer):
    times = " | ".join(f"{1000 * t:,.{2 if t < 0.01 else 0}f}" for t in (ours, theirs))
    print(f"| {title} | {times} | {peer} | {theirs / ours:.1f} |", flush=True)
    return theirs / ours


def logistic(full):
    heading("Logistic loss, l2 = 1")
    ratios = []
    for n, d in SHAPES:
        for kind in KINDS if full or n * d < 10**6 else KINDS[:2]:
            X, _, y = dense_data(n, d, kind)
            peers = solvers(LogisticRegression, "newton-cholesky", "lbfgs", max_iter=500)
            ratios.append(race(kind, X, y, "logistic_loss", 1, peers | glum("binomial", 1 / n)))
    print(f"\nLeast ratio {min(ratios):.1f}, geometric mean {gmean(ratios):.1f}.")


def other_losses():
    heading("Other fits")
    rng, n = np.random.default_rng(1), 200_000
    X, scores, _ = dense_data(n, 30, "correlated")
    peers = solvers(PoissonRegressor, "newton-cholesky", "lbfgs", alpha=1 / n, max_iter=500)
    counts = rng.poisson(np.exp(scores / scores.std())).astype(float)
    race("Poisson, l2 = 1", X, counts, "poisson_loss", 1, peers | glum("poisson", 1 / n))
    y = scores + rng.standard_normal(n)
    peers = solvers(Ridge, "cholesky", alpha=1) | glum("normal", 1 / n)
    race("least squares, l2 = 1", X, y, "squared_loss", 1, peers)
    peers = solvers(Ridge, "cholesky", alpha=0) | {"scikit-learn lstsq": LinearRegression}
    race("least squares, l2 = 0", X, y, "squared_loss", 0, peers | glum("normal", 0))

    # liblinear penalises the intercept and libsvm works in float32, so both get an easier gap.
    peers = {
        "scikit-learn LinearSVC": partial(LinearSVC, loss="hinge", max_iter=10**6),
        "scikit-learn SVC": partial(SVC, kernel="linear"),
    }
    for shape in [(1000, 10), (5000, 50)]:
        X, _, y = dense_data(*shape, "correlated")
        race("hinge, l2 = 1, peer to 1e-5", X, y, "hinge_loss", 1, peers, gap=1e-5)
    del peers["scikit-learn SVC"]
    X, y = sparse_data(10_000, 20_000, 50)
    race("sparse hinge, l2 = 1, peer to 1e-3", X, y, "hinge_loss", 1, peers, gap=1e-3)
    for shape in [(50_000, 1000, 20), (20_000, 50_000, 30)]:
        peers = solvers(LogisticRegression, "newton-cg", "lbfgs", max_iter=500)
        race("sparse logistic, l2 = 1", *sparse_data(*shape), "logistic_loss", 1, peers)


def commands(full):
    heading("`derive fit` on a CSV file, from a cold start")
    for n in [1000, 1_000_000 if full else 100_000]:
        X, _, y = dense_data(n, 20, "correlated")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table.csv")
            pd.DataFrame(X).add_prefix("x").assign(y=y).round(6).to_csv(path, index=False)
            ours, theirs = (
                best_time(
                    partial(
                        subprocess.run, [sys.executable, *words], check=True, capture_output=True
                    )
                )
                for words in (
                    ["-m", "derive", "fit", path, "--target", "y", "--l2", "1"],
                    ["-c", PEER_COMMAND, path],
                )
            )
        row(f"{n:,} x 20", ours, theirs, "pandas, PyArrow and scikit-learn")


def growth(full):
    print("\n| Rows of 10 columns, logistic loss | ns a row, l2 = 1 | l2 = 0 |\n|--:|--:|--:|")
    for n in [10**5, 10**6, 10**7][: 2 + full]:
        X, _, y = dense_data(n, 10, "correlated")
        times = (best_time(partial(derive.fit, X, y, l2=l2)) for l2 in (1, 0))
        print(f"| {n:,} | {' | '.join(f'{1e9 * t / n:.0f}' for t in times)} |")


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # the peers' complaints at tolerances that are then rejected
    is_full = "--full" in sys.argv
    logistic(is_full)
    other_losses()
    commands(is_full)
    growth(is_full)
