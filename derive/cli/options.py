"""Options and argument handling that several commands share."""

import re
from itertools import islice

import click

from derive.verify import TIME_LIMIT

output_format = click.option(
    "--output-format",
    type=click.Choice(["text", "json", "github"]),
    default="text",
    show_default=True,
    help="The form of the report.",
)
time_limit = click.option(
    "--time-limit",
    type=click.FloatRange(min=0, min_open=True),
    default=TIME_LIMIT,
    show_default=True,
    metavar="SECONDS",
    help="Stop a step that takes longer.",
)
where = click.option(
    "--where", multiple=True, metavar="COND", help="A condition, such as '0 < p < 1'. Repeatable."
)


class FormulaCommand(click.Command):
    """A command whose arguments may start with a minus sign, as `-log(p) >= 0` does."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = [option for option in self.get_params(ctx) if isinstance(option, click.Option)]
        arity = {name: 0 if o.is_flag else o.nargs for o in known for name in o.opts}
        options: list[str] = []
        formulas: list[str] = []
        words = iter(args)
        for word in words:
            if word == "--":
                formulas.extend(words)
            elif word in arity or re.fullmatch(r"--\w[\w-]+(=.*)?", word, re.DOTALL):
                values = list(islice(words, arity.get(word, 0)))
                if len(values) < arity.get(word, 0):
                    ctx.fail(f"Option {word!r} needs a value.")
                options += [word, *values]
            else:
                formulas.append(word)
        return super().parse_args(ctx, [*options, "--", *formulas] if formulas else options)
