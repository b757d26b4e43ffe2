"""Judge derive's verdicts on random identities and near-identities with an mpmath oracle.

    python benchmarks/soundness.py            1,000 cases
    python benchmarks/soundness.py --full     20,000

The generator and the oracle are in tests/soundness. Exits with 1 on a wrong verdict or a crash.
"""

import argparse
import sys
from collections import Counter, defaultdict
from pathlib import Path

from derive.verify import Stopped, run_all

VERDICTS = ("proved", "conditional", "refuted", "contradictory", "tested", "unchecked")
COLUMNS = ("cases", *VERDICTS, "judged", "wrong")
TIME_LIMIT = 20


def main() -> int:
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from tests.soundness.generator import generate
    from tests.soundness.referee import rule

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--full", action="store_const", const=20_000, dest="count")
    parser.add_argument("--count", type=int)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    seeds = range(options.first, options.first + (options.count or 1000))

    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for seed, ruling in zip(seeds, run_all(rule, seeds, TIME_LIMIT), strict=True):
        case = generate(seed)
        if isinstance(ruling, Stopped):
            problem, tally = ruling.reason, ["wrong" if ruling.error else "unchecked"]
        elif ruling.verdict == "unread":
            continue
        else:
            problem = ruling.fault and f"{ruling.verdict}, but {ruling.fault}"
            tally = [ruling.verdict] + ["judged"] * ruling.is_checked + ["wrong"] * bool(problem)
        rows[case.topic].update(["cases", *tally])
        if problem:
            print(f"seed {seed}: {case}\n  {problem}", file=sys.stderr)

    total = sum(rows.values(), Counter())
    print("| Topic | " + " | ".join(column.capitalize() for column in COLUMNS) + " |")
    print("|---|" + "--:|" * len(COLUMNS))
    for topic, row in [*sorted(rows.items()), ("all", total)]:
        print(f"| {topic} | " + " | ".join(f"{row[column]:,}" for column in COLUMNS) + " |")
    return int(total["wrong"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
