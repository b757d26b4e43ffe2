"""The `derive` command. Each subcommand is the `command` of the module with its name."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from derive.cli.text import printable
from derive.errors import FitError, InputError, InternalError, nearest

# Here, so that --help imports none of the commands.
COMMANDS = {
    "prove": "Prove one claim, or show where it fails.",
    "check": "Check the equations in Markdown, LaTeX and notebooks.",
    "verify": "Check every step of derivations.",
    "list": "List the library of derivations.",
    "show": "Read a derivation, with each step's verdict.",
    "latex": "Typeset derivations as a LaTeX document.",
    "new": "Write a starter derivation.",
    "compile": "Generate stable code for a loss or a formula.",
    "fit": "Fit a linear model to a table.",
    "plot": "Draw losses and formulas.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            return import_module(f"derive.cli.{cmd_name}").command
        if not ctx.resilient_parsing:
            meant = nearest(cmd_name, COMMANDS)
            hint = f" Did you mean {meant!r}?" if meant else ""
            ctx.fail(f"No such command {cmd_name!r}.{hint}")
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click ends quietly
        except (InputError, FitError) as error:
            message, status = f"error: {error}", 2
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            message, status = f"error: {place}{error.strerror or error}", 2
        except InternalError as error:
            message, status = f"internal error, please report it: {error}", 1
        except KeyboardInterrupt:
            message, status = "interrupted", 130
        click.echo(printable(message), err=True)
        ctx.exit(status)


@click.group("derive", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="derive")
def main() -> None:
    """Tests for mathematics: check a derivation, typeset it, and compile it to stable code.

    Exit status: 0 clean, 1 findings, 2 bad usage or input.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
