"""Run the examples in the README and the manual, each page in a folder of its own."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [(token.info, token.content) for token in tokens if token.type == "fence"]


def run_session(text):
    """Each `$ derive ...` must print what follows it, where `...` stands for anything."""
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        program, *arguments = shlex.split(command)
        if program != "derive":
            continue
        target = None
        if ">" in arguments:
            *arguments, _, target = arguments
        done = subprocess.run(
            [sys.executable, ROOT / "cli.py", *arguments], capture_output=True, encoding="utf-8"
        )
        if target:
            Path(target).write_text(done.stdout, encoding="utf-8")
        printed = " ".join((("" if target else done.stdout) + done.stderr).split())
        pieces = (re.escape(" ".join(piece.split())) for piece in shown.split("..."))
        assert re.fullmatch(".*".join(pieces), printed), f"{command}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    namespace = {"__name__": "__main__"}
    for info, text in blocks(page):
        if title := re.search(r'title="(.+)"', info):
            Path(title[1]).write_text(text, encoding="utf-8")
        elif info == "python":
            exec(compile(text, page.name, "exec"), namespace)
        elif info == "console":
            run_session(text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_ci_runs_the_test_command_of_the_readme():
    command = (ROOT / ".ci/run").read_text().splitlines()[-1]
    assert command in (ROOT / "README.md").read_text(encoding="utf-8")
