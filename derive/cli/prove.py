"""derive prove CLAIM"""

import click

from derive.cli import options
from derive.verify import Step, prove
from derive.verify.workers import warm_up


@click.command("prove", cls=options.FormulaCommand)
@click.argument("claim")
@options.where
@click.option("--latex", is_flag=True, help="The claim is written in LaTeX.")
@options.time_limit
@options.output_format
def command(
    claim: str, where: tuple[str, ...], latex: bool, time_limit: float, output_format: str
) -> None:
    """Prove one claim, or show a point where it fails.

    \b
    derive prove "log(a*b) = log(a) + log(b)" --where "a > 0" --where "b > 0"
    """
    warm_up()
    from derive.cli.report import finish

    finish([Step(prove(claim, where, latex, time_limit))], output_format, verbose=True)
