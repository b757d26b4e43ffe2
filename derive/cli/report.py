"""The report that `verify`, `prove` and `check` share, in its three formats."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NoReturn

import click

from derive.cli import terminal
from derive.cli.text import counted, printable
from derive.errors import InputError
from derive.verify import Step, Verdict
from derive.verify.checking import find_fixes


def collect(steps: Iterable[Step], total: int | None = None) -> list[Step]:
    """Wait for the steps, showing progress if standard error is a terminal."""
    return list(terminal.with_progress(steps, total))


def finish(
    steps: Sequence[Step],
    output_format: str,
    strict: bool = True,
    verbose: bool = False,
    problems: Sequence[str] = (),
) -> NoReturn:
    """Print the report and exit. `problems` says which inputs could not be read at all."""
    steps = _with_fixes(steps, slips_too=verbose or output_format == "json")
    findings = [step for step in steps if is_finding(step, strict)]
    if output_format == "json":
        click.echo(json.dumps({"steps": list(map(_record, steps)), "summary": _counts(steps)}))
    elif output_format == "github":
        click.echo("\n".join([*map(_annotation, findings), summary(steps)]))
    elif len(steps) == 1 and not (steps[0].file or steps[0].derivation):
        terminal.show(terminal.described(steps[0]))
    elif steps or not problems:
        shown = steps if verbose else findings
        terminal.show(terminal.overview(steps, shown, summary(steps), clean=not findings))
    for problem in problems:
        click.echo(printable(f"error: {problem}"), err=True)
    sys.exit(2 if problems else exit_status(steps, strict))


def _with_fixes(steps: Sequence[Step], slips_too: bool) -> list[Step]:
    """Look for the fixes that will be shown, all at once so that the cores share the work."""
    wanted = [k for k, s in enumerate(steps) if s.fixes is None and (slips_too or not s.slip)]
    found = dict(zip(wanted, find_fixes([steps[k] for k in wanted]), strict=True))
    return [replace(s, fixes=tuple(found[k])) if k in found else s for k, s in enumerate(steps)]


def is_finding(step: Step, strict: bool = True) -> bool:
    if strict:
        return not step.clean
    return step.result.verdict is Verdict.REFUTED or step.result.error is not None


def exit_status(steps: Sequence[Step], strict: bool = True) -> int:
    if any(isinstance(step.result.error, InputError) for step in steps):
        return 2
    return int(any(is_finding(step, strict) for step in steps))


def summary(steps: Sequence[Step]) -> str:
    """Every verdict is counted, so that silence is not taken for approval."""
    verdicts = Counter(step.result.verdict for step in steps if not step.slip)
    parts = [f"{verdicts[verdict]:,} {verdict}" for verdict in Verdict if verdicts[verdict]]
    slips = Counter(step.clean for step in steps if step.slip)
    for refuted, outcome in ((True, "refuted"), (False, "not refuted")):
        if slips[refuted]:
            parts.append(f"{counted(slips[refuted], 'stated slip')} {outcome}")
    return counted(len(steps), "step") + (f": {', '.join(parts)}" if parts else "")


def _counts(steps: Sequence[Step]) -> dict[str, int]:
    verdicts = Counter(step.result.verdict for step in steps)
    return {"steps": len(steps), **{str(verdict): verdicts[verdict] for verdict in Verdict}}


def _record(step: Step) -> dict[str, Any]:
    result, point = step.result, step.result.counterexample
    return {
        "derivation": step.derivation,
        "file": step.file,
        "line": step.line,
        "cell": step.cell,
        "claim": str(result.claim),
        "verdict": result.verdict,
        "reason": result.reason,
        "conditions": result.conditions,
        "counterexample": None if point is None else _exact(point),
        "fixes": step.fixes,
        "slip": step.slip,
    }


def _exact(value: object) -> Any:
    """Numbers go as text, because JSON's are read as floats."""
    if isinstance(value, Mapping):  # a point, or a sequence's entries by index
        return {str(key).strip("()"): _exact(entry) for key, entry in value.items()}
    return list(map(_exact, value)) if isinstance(value, tuple) else str(value)


def _annotation(step: Step) -> str:
    """A workflow command of GitHub Actions. A notebook's cells have no lines in its file."""
    place = {"file": step.file, "line": None if step.cell else step.line}
    properties = {**place, "title": f"derive: {step.result.verdict}"}
    listed = ",".join(f"{k}={_escaped(str(v), ':,')}" for k, v in properties.items() if v)
    message = "\n".join(line.plain for line in terminal.described(step))
    return f"::error {listed}::{_escaped(message)}"


def _escaped(text: str, also: str = "") -> str:
    special = "%\n" + also
    return "".join(f"%{ord(c):02X}" if c in special else c for c in printable(text))
