import json

import pytest
from click.testing import CliRunner

from derive.cli import main

SLIP = "# Squares\n\n$$(a+b)^2 = a^2 + ab + b^2$$\n"


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(files, *arguments, stdin=None):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content.encode())
        return CliRunner().invoke(main, ["check", *arguments], stdin, catch_exceptions=False)

    return check


def test_a_slip_is_shown_with_its_place_reading_and_fix(check):
    result = check({"note.md": SLIP}, "note.md")
    assert result.exit_code == 1
    for part in ("note.md:3", "(a + b)**2 = a**2 + a*b + b**2", "a^2 + 2 a b + b^2", "1 refuted"):
        assert part in result.stdout


def test_only_strict_minds_a_step_that_was_not_checked(check):
    files = {"note.md": "$$x^2 = 2x$$"}
    assert check(files, "note.md").exit_code == 0
    assert "1 unchecked" in check(files, "note.md").stdout
    assert "x^2 = 2x" in check(files, "--verbose", "note.md").stdout
    assert check(files, "--strict", "note.md").exit_code == 1


def test_json_and_github(check):
    (step,) = json.loads(check({"a.md": SLIP}, "--output-format=json", "a.md").stdout)["steps"]
    assert (step["file"], step["line"], step["cell"]) == ("a.md", 3, None)
    assert "::error file=a.md,line=3" in check({}, "--output-format=github", "a.md").stdout


def test_standard_input(check):
    assert "-:3" in check({}, "-", stdin=SLIP).stdout


def test_a_folder_is_searched_by_the_settings(check):
    files = {
        "pyproject.toml": "[tool.derive]\nexclude = ['drafts']\nmacros = { twice = '2#1' }",
        "drafts/old.md": SLIP,
        ".hidden/old.md": SLIP,
        "code.py": SLIP,
        "notes/new.qmd": "$\\twice{x} = x + x$",
    }
    result = check(files, ".")
    assert (result.exit_code, result.stdout.strip()) == (0, "1 step: 1 proved")


def test_an_included_file_is_checked_once(check):
    files = {"a.tex": "$\\two = 2$", "main.tex": "\\def\\two{2}\\input{a}"}
    assert check(files, ".").stdout.strip() == "1 step: 1 proved"


def test_unreadable_files_are_reported_and_the_others_checked(check):
    files = {"a.md": "\0\1", "b.ipynb": "{", "c.ipynb": '{"cells": [1]}', "d.md": SLIP}
    result = check(files, ".", "missing.md")
    assert result.exit_code == 2
    assert "1 refuted" in result.stdout
    for part in ("a.md: not a text file", "b.ipynb: not a notebook", "c.ipynb: not", "missing.md"):
        assert part in result.stderr


@pytest.mark.parametrize("settings", ["[tool.derive]\nexlude = []", "[tool.derive"])
def test_bad_settings_are_refused(check, settings):
    result = check({"pyproject.toml": settings, "a.md": SLIP}, "a.md")
    assert result.exit_code == 2
    assert "pyproject.toml" in result.stderr
