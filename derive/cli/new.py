"""derive new FILE.py"""

from pathlib import Path

import click

from derive.cli.text import printable
from derive.errors import InputError

_STARTER = '''\
"""A derivation to start from. Change a sign somewhere, and `derive verify` shows where it fails."""

from derive.derivation import Derivation, differentiate, expand_log, fold, unfold

d = Derivation(
    "A loss for waiting times",
    """
    A waiting time `y` is exponentially distributed, and a model gives the logarithm `f` of its
    mean. The loss is the negative log-likelihood.
    """,
)
d.where("y >= 0")
d.define("p(y | f) = exp(-y/exp(f))/exp(f)")
d.define("L(y, f) = f + y*exp(-f)")

# A step either applies a rule, or states the next line with a reason. Both kinds are checked.
(
    d.chain("-log(p(y | f))", name="likelihood")
    .rewrite(unfold("p"))
    .rewrite(expand_log())
    .equals("f + y*exp(-f)", "division by `exp(f)` is multiplication by `exp(-f)`")
    .rewrite(fold("L"))
)

d.text("The gradient is zero where the mean `exp(f)` equals `y`, and the loss is convex.")
d.chain("diff(L(y, f), f)", name="gradient").rewrite(unfold("L")).rewrite(differentiate())
(
    d.chain("diff(L(y, f), f, 2)", name="convexity")
    .equals("y*exp(-f)", "differentiate again")
    .at_least("0", "neither factor is negative")
)

# This is what `derive compile` and `derive fit --loss` take.
d.export("L(y, f)", name="waiting_loss", mean="exp(f)", likelihood=True)
'''


@click.command("new")
@click.argument("file", type=click.Path(path_type=Path), metavar="FILE.py")
def command(file: Path) -> None:
    """Write a starter derivation that verifies, typesets and compiles."""
    if file.suffix != ".py":
        raise InputError(f"{file}: a derivation is a Python file, so its name ends in .py")
    if file.exists():
        raise InputError(f"{file} exists already, and was left as it is")
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("x", encoding="utf-8") as new:
        new.write(_STARTER)
    next_steps = (f"verify {file}", f"latex {file}", f"compile {file}:waiting_loss")
    click.echo(printable("\n  derive ".join((f"Wrote {file}. Next:", *next_steps))))
