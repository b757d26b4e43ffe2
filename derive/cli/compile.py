"""`derive compile`: write accurate code for a formula or a loss."""

from pathlib import Path

import click

from derive.cli import options
from derive.codegen.backends import NAMES
from derive.errors import InputError

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command(cls=options.FormulaCommand)
@click.argument("target", required=False, metavar="NAME | FILE.py:NAME | FORMULA")
@click.option("--wrt", metavar="V", help="The variable to differentiate by.")
@click.option("--args", metavar="A,B", help="The order of the arguments. By default, V is last.")
@options.where
@click.option("--backend", type=click.Choice(NAMES), help="The library to use.  [default: numpy]")
@click.option("-o", "--output", type=_FILE, help="Write to a file, not to standard output.")
@click.option("--check", type=_FILE, help="Only tell whether this generated file is up to date.")
def command(
    target: str | None,
    wrt: str | None,
    args: str | None,
    where: tuple[str, ...],
    backend: str | None,
    output: Path | None,
    check: Path | None,
) -> None:
    """Write a module with the value, gradient and Hessian of a loss or a formula.

    The measured accuracy goes to standard error. The status is 1 if it is poor anywhere, or if
    --check finds the file out of date.
    """
    from derive.codegen import compile, stamps

    if check and output:
        raise click.UsageError("--check writes nothing, so it takes no --output.")
    if check:
        request = {"target": target, "args": args, "wrt": wrt, "where": where} if target else None
        is_fresh = stamps.is_fresh(check, request, backend)
        advice = "compile it again" if target or backend else f"run {stamps.remake_command(check)}"
        click.echo(f"{check} is {'up to date' if is_fresh else f'out of date: {advice}'}")
        raise SystemExit(0 if is_fresh else 1)
    if target is None:
        raise click.UsageError("Give a loss's name or a formula.")
    if output and output.exists() and output.stat().st_size and not stamps.read_stamp(output):
        raise InputError(f"{output} was not written by `derive compile`, so it is left as it is")
    compiled = compile(target, args, wrt, where, backend or "numpy")
    if output:
        output.write_text(compiled.source, "utf-8", newline="\n")
    else:
        click.echo(compiled.source.encode(), nl=False)
    click.echo(compiled.accuracy, err=True)
    if compiled.accuracy.is_poor:
        click.echo("The code is inaccurate at some inputs: see the lines marked POOR.", err=True)
        raise SystemExit(1)
