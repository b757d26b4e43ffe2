"""Tables of claims, each checked against the prover and against the numerical search."""

from derive.language.claim import read_claim
from derive.numeric import search
from derive.prover import prove


def rows(path):
    return [line for line in path.read_text().splitlines() if not line.startswith("#")]


def check(row, declarations=()):
    expected, text, *where = row.split(" ;; ")
    claim = read_claim(text, [*where, *declarations])
    proof = prove(claim)
    assert proof.found == (expected != "false")
    if proof.found:
        assert search(claim, thorough=False).counterexample is None
        assert bool(proof.missing) == (expected == "conditional")
    if proof.missing:
        completed = prove(read_claim(text, [*where, *declarations, *map(str, proof.missing)]))
        assert completed.found
        assert not completed.missing
