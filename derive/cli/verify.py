"""derive verify TARGET..."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from derive.cli import options
from derive.verify import Step
from derive.verify.workers import warm_up

if TYPE_CHECKING:
    from derive.derivation import Derivation

targets = click.argument("targets", nargs=-1, required=True, metavar="all | NAME... | FILE.py...")


@click.command("verify")
@targets
@click.option("--verbose", "-v", is_flag=True, help="List every step, not only the findings.")
@options.time_limit
@options.output_format
def command(targets: tuple[str, ...], verbose: bool, time_limit: float, output_format: str) -> None:
    """Check every step of derivations. A folder stands for its files.

    The run is clean if each step is proved or given, and each stated slip is refuted.
    """
    _, steps = checked(targets, time_limit)
    from derive.cli.report import finish

    finish(steps, output_format, verbose=verbose)


def checked(targets: Sequence[str], time_limit: float) -> tuple[list[Derivation], list[Step]]:
    warm_up()
    from derive.cli.report import collect
    from derive.derivation import check, load

    derivations = load(*targets)
    total = sum(len(derivation.statements) for derivation in derivations)
    return derivations, collect(check(derivations, time_limit), total)
