"""Losses of a user's own, as files and as generated objects."""

import pickle
from pathlib import Path

import pytest

import derive

X, Y = [0, 1, 2], [1, 3, 5]
DERIVATION = """
from derive.derivation import Derivation

d = Derivation("Mine")
d.define("L(y, f) = (f - y)**2")
d.export("L(y, f)", name="mine")
"""


@pytest.fixture
def files(run_derive):
    Path("maths.py").write_text(DERIVATION)
    assert run_derive("compile", "maths.py", "-o", "made.py").exit_code == 0


def imported(formula, **options):
    exec(derive.compile(formula, **options).source, module := {})
    return module["formula"]


def test_a_derivation_and_its_generated_module_both_fit(files):
    for target in ("maths.py", "made.py", "made.py:mine"):
        model = pickle.loads(pickle.dumps(derive.fit(X, Y, loss=target)))
        assert model.predict([10]) == pytest.approx([21])
    with pytest.raises(derive.InputError, match="did you mean 'mine'"):
        derive.fit(X, Y, loss="made.py:mien")


def test_a_stale_module_is_refused(files):
    Path("maths.py").write_text(DERIVATION.replace("**2", "**4"))
    with pytest.raises(derive.InputError, match=r"out of date: run derive compile maths\.py -o"):
        derive.fit(X, Y, loss="made.py")
    Path("maths.py").unlink()
    with pytest.raises(derive.InputError, match=r"is up to date: maths\.py: no such file"):
        derive.fit(X, Y, loss="made.py")


def test_an_imported_module_must_have_its_score_second():
    with pytest.raises(derive.InputError, match="the score comes second"):
        derive.fit(X, Y, loss=imported("(f - y)**2", args=["f", "y"], wrt="f"))


def test_an_imported_module_must_work_on_numpy_arrays():
    pytest.importorskip("torch")
    with pytest.raises(derive.InputError, match="numpy or numba"):
        derive.fit(X, Y, loss=imported("(f - y)**2", backend="torch"))


def test_a_third_argument_is_named():
    with pytest.raises(derive.InputError, match="takes a, y, f; for a parameter"):
        derive.fit(X, Y, loss=derive.compile("a*y*f"))
