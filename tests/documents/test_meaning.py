"""Each principle of docs/documents.md, on the smallest text that shows it."""

import pytest

from derive.documents import relations

LAST_VERDICTS = [
    # Names
    ("$J = x^2 + 1$", "given"),
    ("$w = w - 2g$", "given"),
    ("Let $f(x) = x^2$. Now take $f(x) = x^3$. Then $f'(x) = 3x^2$.", "proved"),
    ("Let $f(x) = x^2$. Now take $f(x) = \\unknown{x}$. Then $f'(x) = 3x^2$.", "unchecked"),
    ("Let $f(x) = x^2$. Then $f(3) = 6$.", "refuted"),
    ("$$(u + 1)^2 = x^2 + 2x + 1$$ where $u = x$.", "given"),
    ("Let $\\eta = \\ln \\frac{p}{1-p}$, so $p = \\frac{1}{1 + e^{\\eta}}$.", "refuted"),
    ("$P(g(X) < y) = P(X < h(y))$", "unchecked"),
    # Conditions
    ("For $x > 0$ we get $$\\frac{x^2}{x} = x$$", "proved"),
    ("We get $$\\frac{x^2}{x} = x$$", "conditional"),
    ("$$x^2 - 3x = 0$$", "unchecked"),
    ("$$\\sin^2 x + \\cos^2 x = 2$$", "refuted"),
    ("$$x^2 + x = 2x^2 - x$$", "unchecked"),
    ("$$a^2 b > 1 + b$$", "unchecked"),
    # Rows
    ("$$2(x + a) = b \\\\ 2x + 2a = b \\\\ 2x = b + 2a$$", "refuted"),
    ("$$x^2 = a^2 \\Rightarrow x = a$$", "tested"),
    # Guesses
    ("$$\\sqrt{s^2 t} = s \\sqrt{t}$$", "tested"),
    ("$$(AB)^T x = A^T B^T x$$", "tested"),
    ("$$\\int (f(x) + g(x))\\,dx = \\int f(x)\\,dx + \\int g(x)\\,dx$$", "tested"),
    ("$$p(a \\mid b) = \\frac{p(b \\mid a)\\,p(a)}{p(b)}$$", "proved"),
    ("$$\\int x e^x\\,dx = (x - 1)e^x + C$$", "proved"),
    ("$$\\int x e^x\\,dx = (x + 1)e^x + C$$", "refuted"),
    ("$p(y|x) = p(y=1|x)^y p(y=0|x)^{1-y}$", "tested"),
    ("$p(y|x) = p(y=1|x)^y + p(y=0|x)^{1-y}$", "refuted"),
    ("$\\pi \\approx 3.14$", "proved"),
    # Evidence
    ("$$(a+b)^2 = a^2 + ab + b^2$$", "refuted"),
    ("It is a mistake to write $$(a+b)^2 = a^2 + ab + b^2$$", "unchecked"),
    ("$$x(a + b) = xa + xb = xa + xc$$", "unchecked"),
    # Comments
    ("<!-- derive: where x < 0 -->\n$$|x| + x = 0$$", "proved"),
    ("<!-- derive: identity -->\n$$\\sqrt{x^2} = x$$", "refuted"),
    ("$1 = 1$\n\n$1 = 2$ <!-- derive: ignore -->", "proved"),
    ("<!-- derive: off -->$1 = 2$\n\n<!-- derive: on -->$1 = 1$", "proved"),
]


@pytest.mark.parametrize(("text", "verdict"), LAST_VERDICTS)
def test_the_last_verdict(steps, text, verdict):
    *earlier, last = steps(text)
    assert last.result.verdict == verdict
    assert all(step.result.verdict != "refuted" for step in earlier)


def test_a_definition_may_follow_its_use(steps):
    assert steps("$$(u + 1)^2 = x^2 + 2x + 1$$ where $u = x$.")[0].result.verdict == "proved"


def test_a_slip_is_reported_once_with_its_fix(steps):
    _, wrong, after = steps("$$J = (a - b)^2\n= a^2 + 2ab + b^2\n= b^2 - 2ab + a^2$$")
    assert (wrong.line, wrong.result.verdict, after.result.verdict) == (2, "refuted", "proved")
    assert wrong.fixes == ("(a - b)^2 = a^2 - 2ab + b^2",)
    a, b = (wrong.result.counterexample[name] for name in "ab")
    assert (a - b) ** 2 != a**2 + 2 * a * b + b**2


def test_a_theorem_is_checked_against_the_end_of_its_proof(steps):
    text = "**Theorem:** $$V = a^2 - 2ab + b^2$$\n**Proof:** $$V = (a + b)(a + b) = (a + b)^2$$"
    assert [step.result.verdict for step in steps(text)] == ["refuted", "given", "proved"]


def test_a_comment_that_makes_no_sense_is_a_problem(read):
    relations(document := read("<!-- derive: where x > -->\n<!-- derive: skip -->\n$x = 1$"))
    assert [problem.split(":")[-2][-1] for problem in document.problems] == ["1", "2"]


def test_a_slip_that_is_made_again_is_reported_again(steps):
    text = "$$(a+b)^2 = a^2 + ab + b^2$$ and so $$(a-b)^2 = a^2 - ab + b^2$$"
    assert [step.result.verdict for step in steps(text)] == ["refuted", "refuted"]
