"""Run derivations in a pytest suite. This is no plugin, so other suites pay nothing for it."""

from collections.abc import Callable
from pathlib import Path

import pytest

from derive.cli import report, terminal
from derive.cli.text import printable
from derive.derivation import Derivation, load
from derive.errors import InputError
from derive.verify import TIME_LIMIT

__all__ = ["derivation_tests"]


def derivation_tests(*targets: str | Path, time_limit: float = TIME_LIMIT) -> Callable[..., None]:
    """One test for each derivation: `test_maths = derivation_tests("derivations")`.

    The targets are those of `derive verify`. One that cannot be loaded is a failing test.
    """
    if not targets:
        raise InputError("name a derivation file or a folder of them to test")
    cases = []
    for target in map(str, targets):
        try:
            cases += [pytest.param(found, id=found.name) for found in load(target)]
        except InputError as error:
            cases.append(pytest.param(error, id=target))

    @pytest.mark.parametrize("derivation", cases)
    def test(derivation: Derivation | InputError) -> None:
        if failure := _failure(derivation, time_limit):
            pytest.fail(printable(failure), pytrace=False)

    return test


def _failure(derivation: Derivation | InputError, time_limit: float) -> str:
    if isinstance(derivation, InputError):
        return str(derivation)
    try:
        steps = derivation.verify(time_limit)
    except InputError as error:
        return str(error)
    lines = [line.plain for step in steps if not step.clean for line in terminal.described(step)]
    return "\n".join([*lines, report.summary(steps)]) if lines else ""
