"""derive latex TARGET..."""

import sys

import click

from derive.cli import options
from derive.cli.verify import checked, targets


@click.command("latex")
@targets
@click.option("--fragment", is_flag=True, help="Leave out the preamble, for \\input.")
@options.time_limit
def command(targets: tuple[str, ...], fragment: bool, time_limit: float) -> None:
    """Check derivations and write them to standard output as a LaTeX document.

    A step that is not proved is marked in the document, and makes the exit status 1.
    """
    derivations, steps = checked(targets, time_limit)
    from derive.cli.report import exit_status
    from derive.cli.terminal import described
    from derive.render.document import document

    click.echo(document(derivations, steps, fragment=fragment).rstrip("\n"))
    for step in steps:
        if not step.clean:
            click.echo(next(described(step)).plain, err=True)
    sys.exit(exit_status(steps))
