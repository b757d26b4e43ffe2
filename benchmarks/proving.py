"""Score `derive.prove` beside SymPy, and print a Markdown table.

    python benchmarks/proving.py [MORE.jsonl ...]

derive's time is the wall time of both checks, one claim at a time, with the start of its worker.
SymPy's is processor time without imports, and a claim that reaches the limit counts as the limit.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

import sympy_peer

import derive
from derive.verify import Stopped, run_all

LIMIT = 10
METHODS = ("simplify", "equals")
CASES = Path(__file__).parent / "cases"
WRONG = [("true", "refuted"), ("false", "proved"), ("false", "conditional")]
WRONG += [("conditional", "proved"), ("conditional", "refuted")]


def table(header, rows):
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, cells)), "|")
    print(flush=True)


def score(cases, verdicts):
    truths = [case["truth"] for case in cases]
    totals, pairs = Counter(truths), Counter(zip(truths, verdicts, strict=True))
    right = {"true": "proved", "false": "refuted", "conditional": "conditional"}
    shares = [share(pairs[truth, verdict], totals[truth]) for truth, verdict in right.items()]
    return [*shares, sum(pairs[pair] for pair in WRONG)]


def share(count, total):
    return f"{count}/{total} ({count / total:.0%})" if total else ""


def ours(cases):
    start = time.perf_counter()
    results = [derive.prove(case["claim"], case["where"], time_limit=LIMIT) for case in cases]
    seconds = time.perf_counter() - start
    false = [r for r, case in zip(results, cases, strict=True) if case["truth"] == "false"]
    fixed = share(sum(bool(result.fixes) for result in false), len(false))
    return [*score(cases, [result.verdict for result in results]), fixed, f"{seconds:.1f}"]


def theirs(cases, name):
    method = getattr(sympy_peer, f"by_{name}")
    outcomes = run_all(sympy_peer.judge, [(method, case) for case in cases], LIMIT)
    timed = [("unknown", LIMIT) if isinstance(each, Stopped) else each for each in outcomes]
    verdicts, seconds = zip(*timed, strict=True)
    return [*score(cases, verdicts), "", f"{sum(seconds):.1f}"]


def claim_rows(path, with_peers):
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    yield [path.name, "derive", *ours(cases)]
    if with_peers:
        yield from (["", f"SymPy `{name}`", *theirs(cases, name)] for name in METHODS)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("more", nargs="*", type=Path, help="further files of claims")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()

    files = [CASES / "claims.jsonl", CASES / "reported_claims.jsonl", *options.more]
    rows = [row for path in files for row in claim_rows(path, not options.no_peers)]
    rows += claim_rows(CASES / "slips.jsonl", with_peers=False)
    header = ["Cases", "Tool", "True proved", "False refuted", "Conditional named", "Wrong"]
    table([*header, "False with a fix", "Seconds"], rows)


if __name__ == "__main__":
    main()
