"""derive plot NAME... -o FILE"""

from pathlib import Path

import click

from derive.cli import options
from derive.errors import InputError
from derive.verify.workers import warm_up

_SIGNATURE = "derive plot"
_CREATOR = {".png": "Software", ".svg": "Creator", ".pdf": "Creator"}


@click.command("plot", cls=options.FormulaCommand)
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .png, .svg or .pdf file.",
)
@click.option(
    "--derivatives",
    type=click.IntRange(0, 4),
    default=0,
    metavar="ORDER",
    help="Add a panel for each derivative up to this order.",
)
@click.option("--range", "span", type=(float, float), metavar="LOW HIGH", help="[default: -4 4]")
@click.option("--param", multiple=True, metavar="K=V", help="Fix a variable. Repeatable.")
@click.option("--force", is_flag=True, help="Replace a file that this command did not draw.")
@options.time_limit
def command(
    names: tuple[str, ...],
    output: Path,
    derivatives: int,
    span: tuple[float, float] | None,
    param: tuple[str, ...],
    force: bool,
    time_limit: float,
) -> None:
    """Draw losses, functions, the definitions of a derivation, or formulas.

    A loss is drawn against the score, at label 1 unless --param says otherwise.

    \b
    derive plot logistic_loss hinge_loss sigmoidal_loss squared_loss -o losses.png
    derive plot sigmoid "x*sigmoid(k*x)" --param k=2 --derivatives 1 -o swish.svg
    """
    if (suffix := output.suffix.lower()) not in _CREATOR:
        raise InputError(f"{output}: a plot is a .png, .svg or .pdf file")
    if output.exists() and not force and _SIGNATURE.encode() not in output.read_bytes():
        raise InputError(f"{output} exists and is not an earlier plot; --force replaces it")
    warm_up()
    from derive.render.curves import read_curves
    from derive.render.plots import plot_curves

    figure = plot_curves(read_curves(names, param), derivatives, span, time_limit)
    figure.savefig(output, dpi=150, metadata={_CREATOR[suffix]: _SIGNATURE})
