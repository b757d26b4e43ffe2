import pytest

import derive
from derive.derivation import Derivation, cite, expand, load, unfold
from derive.render.document import document

AWKWARD = r"50% of $5 & #1 a_b ^ ~ {x} \input{/no/file} <b> é ł φ ≤ 对数 [1] ]"


def typeset(derivation, **options):
    return document([derivation], derivation.verify(), **options)


@pytest.fixture
def d():
    return Derivation("A test")


def test_an_authors_words_stay_words(pdflatex):
    d = Derivation(AWKWARD, f"{AWKWARD} `not maths $` and `x_1 < 1`")
    d.define("权 = 2*x", AWKWARD)
    d.chain("权", name=AWKWARD).rewrite(unfold("权"), AWKWARD).equals("x + x", AWKWARD * 4)
    d.slip("x = 1", AWKWARD)
    source = typeset(d)
    assert r"\input" not in source
    assert "$x_{1} < 1$" in source
    assert "Overfull" not in pdflatex(source)


def test_long_lines_are_broken_even_inside_brackets_and_fractions(d, pdflatex):
    long = " + ".join(f"{k}*alpha_{k}*x**{k}" for k in range(2, 24))
    product = "*".join(f"(x + {k})" for k in range(16))
    d.define(f"J = {long}")
    d.chain("J").rewrite(unfold("J")).equals(f"exp(log(1 + Abs({long}))*0)*({long})", "a long way")
    d.chain(f"({long})/(1 + x**2)").equals("J/(1 + x**2)")
    d.chain(product).rewrite(expand())
    d.chain(f"sqrt(exp({long}))").equals("exp(J/2)")
    d.chain(f"2**({long})").equals("2**J")
    assert "Overfull" not in pdflatex(typeset(d))


def test_an_unproved_step_is_marked_and_its_chain_is_no_theorem(d):
    d.chain("(x + 1)**2").rewrite(expand()).equals("x**2 + 1")
    source = typeset(d)
    assert "Theorem" not in source
    assert source.count("[not proved: refuted]") == 1
    assert "Step 2 is not proved: refuted.} At $x = 1$, the left side is $4$" in source


def test_a_slip_is_set_as_unequal_with_its_counterexample(d):
    d.slip("sqrt(x**2) = x")
    source = typeset(d)
    assert r"\sqrt{x^{2}} \neq x" in source
    assert "At $x = -1$" in source


def test_a_theorem_states_its_conditions_and_assumptions(d):
    d.symbol("ell", r"\mathcal{L}")
    d.where("0 < ell < 1", "c > 5")
    same = d.assume("a = ell", "by design")
    d.chain("log(a)").rewrite(cite(same))
    assert r"Let $0 < \mathcal{L} < 1$. Then, assuming $a = \mathcal{L}$," in typeset(d)


def test_a_fragment_compiles_in_another_document(pdflatex):
    fragment = typeset(load("logistic_loss")[0], fragment=True)
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    assert "Overfull" not in pdflatex(f"{preamble}\n{fragment}\\end{{document}}")


def test_a_notebook_shows_each_step_with_its_verdict(d):
    d.chain("Abs(x)**2").equals("x**2", "<script>|").equals("2*x")
    rows = [row for row in d._repr_markdown_().splitlines() if row.startswith("|")]
    assert [row.count("|") for row in rows] == [4] * 4
    assert rows[2].endswith("| proved |")
    assert "<script>" not in rows[2]
    assert "**refuted**: at x = 1" in rows[3]


def test_a_notebook_shows_a_result_with_what_it_needs():
    shown = derive.prove("x/x = 1")._repr_markdown_()
    assert r"$$\frac{x}{x} = 1$$" in shown
    assert "Needs x != 0" in shown
