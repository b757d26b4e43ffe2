import re
from pathlib import Path

import pytest

from derive.language.claim import read_claim
from derive.prover import prove
from tests.prover.tables import check, rows

SETS = {
    "A B": "R^(d,d)",
    "H": "Sym(d)",
    "S T": "SPD(d)",
    "W": "SPD(n)",
    "X Y": "R^(n,d)",
    "U V": "R^(d,1)",
    "u v w": "R^d",
    "p y": "R^n",
    "lambda": "(0, oo)",
}


def declarations(text):
    used = set(re.findall(r"(?<![.\w])[A-Za-z]+", text))
    return [f"{n} in {kind}" for names, kind in SETS.items() for n in names.split() if n in used]


@pytest.mark.parametrize("row", rows(Path(__file__).with_name("claims.txt")))
def test_claim(row):
    check(row, declarations(row))


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("(u @ v)**2 <= (u @ u)*(v @ v)", "Cauchy-Schwarz"),
        ("det(eye(n) + X @ Y.T) = det(eye(d) + Y.T @ X)", "Sylvester"),
        ("Subs(grad(w @ S @ w/2 - u @ w, w), w, inv(S) @ u) = 0", "matrix calculus"),
    ],
)
def test_the_reason_names_what_was_used(text, fact):
    assert fact in prove(read_claim(text, declarations(text))).method


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        ("trace(X @ inv(X.T @ X) @ X.T) = d", ["det(X.T @ X) != 0"]),
        ("grad(log(det(A)), A) = inv(A).T", ["det(A) > 0"]),
        ("grad(norm(w), w) = w/norm(w)", ["norm(w) != 0"]),
        ("grad(total(Abs(w)), w) = sign(w)", ["Abs(w) > 0"]),
    ],
)
def test_what_is_missing_is_named(text, missing):
    assert list(map(str, prove(read_claim(text, declarations(text))).missing)) == missing
