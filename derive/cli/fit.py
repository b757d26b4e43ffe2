"""`derive fit`: a linear model of one column of a table."""

import json
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from derive.cli.text import printable
from derive.errors import InputError

if TYPE_CHECKING:
    from derive.fitting import Model
    from derive.fitting.tables import Data


def _parameters(ctx: click.Context, _: click.Parameter, pairs: tuple[str, ...]) -> dict[str, float]:
    try:
        return {name.strip(): float(value) for name, value in (p.split("=") for p in pairs)}
    except ValueError:
        raise click.BadParameter("give a name and a number, as in delta=1.5") from None


@click.command("fit")
@click.argument("table", type=click.Path(path_type=Path))
@click.option("--target", required=True, metavar="COLUMN", help="The column to predict.")
@click.option(
    "--loss",
    default="logistic_loss",
    show_default=True,
    metavar="NAME",
    help="A library loss, or FILE.py[:NAME]: a derivation, or code compiled from one.",
)
@click.option(
    "--param",
    "params",
    multiple=True,
    metavar="K=V",
    callback=_parameters,
    help="A parameter of the loss. Repeatable.",
)
@click.option("--l2", default=0.0, metavar="STRENGTH", help="Add STRENGTH/2 * |coef|^2.")
@click.option("--columns", multiple=True, metavar="A,B", help="Fit on these columns only.")
@click.option("--exclude", multiple=True, metavar="A,B", help="Leave these columns out.")
@click.option(
    "--category", "categories", multiple=True, metavar="A,B", help="Read these as categories."
)
@click.option("--weights", metavar="COLUMN", help="How many times each row counts.")
@click.option("--intercept/--no-intercept", default=True, help="Fit an intercept (the default).")
@click.option("--drop-incomplete", is_flag=True, help="Leave out rows with a missing value.")
@click.option(
    "--decimal", type=click.Choice([".", ","]), help="The decimal mark, if the file leaves doubt."
)
@click.option(
    "--output-format",
    type=click.Choice(["text", "json"]),
    default="text",
    show_default=True,
    help="The form of the result.",
)
def command(
    table: Path,
    target: str,
    loss: str,
    params: dict[str, float],
    l2: float,
    output_format: str,
    **reading: Any,
) -> None:
    """Fit a linear model to TABLE, a CSV, TSV or Parquet file."""
    from derive.fitting import fit
    from derive.fitting.choosing import read_loss
    from derive.fitting.inputs import Named, RowError
    from derive.fitting.tables import read_table

    function, params = read_loss(loss, params)
    with _progress(f"reading {table}") as update:
        data = read_table(table, target, **reading)
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", UserWarning)
                model = fit(
                    Named(data.X, data.names),
                    data.y,
                    function,
                    l2,
                    sample_weight=data.weights,
                    params=params,
                    intercept=reading["intercept"],
                    progress=lambda k, value: update(f"iteration {k}: objective {value:.10g}"),
                )
        except RowError as error:
            column = {"X": error.column, "y": target}.get(error.what, reading["weights"])
            place = data.source.place(data.rows[error.row])
            raise InputError(f"{place}, column {column!r}: {error.problem}") from None
    notes = [*data.notes, *(str(warning.message) for warning in caught)]
    for note in notes:
        click.echo(printable(f"warning: {note}"), err=True)
    if output_format == "json":
        click.echo(json.dumps(_as_json(model, data, notes), indent=2, ensure_ascii=False))
        return
    click.echo(model.summary())
    if data.baselines:
        baselines = ", ".join(f"{name}={level}" for name, level in data.baselines.items())
        click.echo(printable(f"\nCategories are compared with {baselines}."))


@contextmanager
def _progress(first: str) -> Iterator[Callable[[str], None]]:
    """A line of status on a terminal, which is gone when the work is done."""
    if not sys.stderr.isatty():
        yield lambda text: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(printable(first))) as status:
        yield lambda text: status.update(Text(text))


def _as_json(model: "Model", data: "Data", notes: list[str]) -> dict[str, Any]:
    terms = [
        {key: None if value != value else value for key, value in term._asdict().items()}
        for term in model.summary().terms
    ]
    return {
        "loss": model.loss.name,
        "params": dict(model.params),
        "l2": model.l2,
        "rows": model.rows,
        "objective": model.history[-1],
        "classes": None if model.classes is None else model.classes.tolist(),
        "baselines": data.baselines,
        "terms": terms,
        "warnings": notes,
    }
