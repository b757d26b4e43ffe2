"""derive list"""

import click

from derive.cli.terminal import line, show
from derive.derivation import library


@click.command("list")
def command() -> None:
    """List the library of derivations, one line each."""
    titles = library()
    width = max(map(len, titles), default=0) + 2
    show(line((name.ljust(width), "bold"), title) for name, title in titles.items())
