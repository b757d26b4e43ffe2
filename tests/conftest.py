import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import configuration, settings

from derive.cli import main

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")
configuration.set_hypothesis_home_dir(Path(tempfile.gettempdir(), "derive-hypothesis"))


@pytest.fixture
def run_derive(tmp_path, monkeypatch):
    """Run the command in this process and in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(*arguments):
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    return run


@pytest.fixture
def json_report(run_derive):
    return lambda *arguments: json.loads(run_derive(*arguments, "--output-format", "json").stdout)


@pytest.fixture
def pdflatex(tmp_path):
    """Compile a document and return its log."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex: install texlive-latex-recommended")

    def run(source):
        (tmp_path / "main.tex").write_text(source, encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "main.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
        log = done.stdout.decode(errors="replace")
        assert done.returncode == 0, log[-3000:]
        return log

    return run
