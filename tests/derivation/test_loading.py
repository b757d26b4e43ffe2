import subprocess
import sys
from pathlib import Path

import pytest

from derive.derivation import check, library, load, load_loss, loss_names
from derive.errors import InputError

START = "from derive.derivation import *\nd = Derivation('Mine')\n"
CHAIN = "d.chain('x + x', name='double').equals('2*x')\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def written(name, text):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
        return name

    return written


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (START + "1/0", "mine.py:3: ZeroDivisionError: division by zero"),
        (START + "raise SystemExit(0)", "mine.py:3: SystemExit"),
        (START + "d.chain('x'", "mine.py:3: SyntaxError"),
        (START + "(d.chain('x')\n.equals('x')\n.equals('lg(x)'))", "mine.py:5: .*mean 'log'"),
        (START + "d.chain('x').rewrite(cite('mine.py:a'))", "circular citations"),
        ("x = 1", "makes no Derivation"),
    ],
)
def test_a_broken_file_gives_its_line_and_the_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        load(write("mine.py", text))


def test_a_derivation_is_found_even_if_its_variable_is_reused(write):
    found = load(write("mine.py", START + CHAIN + START + CHAIN))
    assert [derivation.name for derivation in found] == ["mine_1", "d"]


def test_a_file_cites_and_imports_its_neighbours(write):
    write("notes/first_topic.py", START + CHAIN)
    uses = "d.chain('a + a').rewrite(cite('first_topic.py:double'))\n"
    imports = "d.chain('b + b').rewrite(cite(first_topic.d.results['double']))\n"
    found = load(write("notes/second.py", "import first_topic\n" + START + uses + imports))
    assert [(s.derivation, s.file, s.line, s.clean) for s in check(found)] == [
        ("second", "notes/second.py", 4, True),
        ("second", "notes/second.py", 5, True),
    ]


def test_a_folder_runs_only_its_derivations_and_keeps_their_prints_off_the_report(write, capsys):
    write("notes/mine.py", START + CHAIN + "print('hello')")
    write("notes/train.py", "raise RuntimeError('not a derivation')")
    assert [derivation.name for derivation in load("notes")] == ["mine"]
    assert capsys.readouterr() == ("", "hello\n")


def test_a_file_runs_once_however_often_it_is_cited(write, capsys):
    write("notes/base.py", START + CHAIN + "print('ran')")
    write("notes/a_user.py", START + "d.chain('a + a').rewrite(cite('base.py:double'))\n" * 3)
    assert [derivation.name for derivation in load("notes", "notes/base.py")] == ["a_user", "base"]
    assert capsys.readouterr().err == "ran\n"


def test_losses_are_found_by_name(write):
    write("mine.py", START + "d.define('L(y, f) = f*y')\nd.export('L(y, f)', name='linear')")
    assert load_loss("mine.py").name == load_loss("mine.py:linear").name == "linear"
    assert load_loss("squared_loss").derivation.name == "least_squares"
    with pytest.raises(InputError, match="did you mean 'hinge_loss'"):
        load_loss("hinge_los")


def test_what_is_read_without_running_agrees_with_what_is_run():
    everything = load("all")
    assert library() == {derivation.name: derivation.title for derivation in everything}
    assert loss_names() == sorted(name for derivation in everything for name in derivation.losses)


def test_loading_the_library_does_not_load_sympy():
    code = "import sys, derive.derivation as d; d.load('all'); sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
