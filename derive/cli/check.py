"""`derive check`: the equations in notes, papers and notebooks."""

from pathlib import Path

import click

from derive.cli import options


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--strict", is_flag=True, help="Fail unless every step is proved or given.")
@click.option("-v", "--verbose", is_flag=True, help="List every step, with its reason.")
@options.output_format
@options.time_limit
def command(
    paths: tuple[str, ...], strict: bool, verbose: bool, output_format: str, time_limit: float
) -> None:
    """Check the equations in .md, .qmd, .txt, .tex and .ipynb files.

    A folder is searched, and - is standard input. No file is changed or run.
    """
    from derive.verify.workers import warm_up

    warm_up()

    from derive.cli.report import collect, finish
    from derive.documents import check, read_documents, read_settings, relations
    from derive.errors import InputError

    documents = read_documents(paths, read_settings(Path.cwd()))
    if not documents and not any(map(Path.is_file, map(Path, paths))):
        raise InputError(f"there are no documents in {', '.join(paths)}")
    found = [relation for document in documents for relation in relations(document)]
    steps = collect(check(found, time_limit), len(found))
    problems = [problem for document in documents for problem in document.problems]
    finish(steps, output_format, strict, verbose, problems)
