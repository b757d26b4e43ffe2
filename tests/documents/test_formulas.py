"""Finding the maths, and cutting it into statements."""

import json

import pytest

from derive.documents import relations
from derive.documents.statements import statements
from derive.language.latex.groups import read_tokens
from derive.language.latex.tokens import spelled


def found(document):
    return [(relation.line, relation.text) for relation in relations(document)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Say $a = b$ and \\(c = d\\).", [(1, "a = b"), (1, "c = d")]),
        ("$$\na\n= b\n$$\n\\[c = d\\]", [(3, "a = b"), (5, "c = d")]),
        ("\\begin{align*}\na &= b \\\\\n&= c\n\\end{align*}", [(2, "a = b"), (3, "b = c")]),
        ("```math\na = b\n```", [(2, "a = b")]),
        ("> $$a\n> = b$$", [(2, "a = b")]),
        ("- item\n\n      $$a = b$$", [(3, "a = b")]),
        ("Loose $ a = b $ too", [(1, "a = b")]),
        ("From $5 = cheap to $10, and $x = 1$", [(1, "x = 1")]),
        ("\\$a = b\\$ `$a = b$` <!-- $a = b$ -->", []),
        ("```python\n$$a = b$$\n```\n\n    cost = $a = b$", []),
        ("$$\\newcommand{\\f}[1]{#1 + 1}$$ $\\f{a} = b$", [(1, "\\f{a} = b")]),
    ],
)
def test_markdown(read, text, expected):
    assert found(read(text)) == expected


def test_tex_skips_comments_and_verbatim(read):
    text = "% $a = b$\n\\verb|$a = b$| 5\\% $c = d$\n\\iffalse $a = b$ \\fi\n\\[ e % = g\n = f \\]"
    assert found(read(text, "note.tex")) == [(2, "c = d"), (5, "e = f")]


def test_tex_follows_input_and_its_macros(read, tmp_path):
    (tmp_path / "macros.tex").write_text("\\def\\two{2}\n$a = b$")
    first, second = relations(read("\\input{macros}\n\n$\\two = 1 + 1$", "note.tex"))
    assert (first.formula.file, first.line) == (str(tmp_path / "macros.tex"), 2)
    assert str(second.question.left.draft) == "2"


def test_an_input_cycle_is_a_problem(read, tmp_path):
    (tmp_path / "part.tex").write_text("\\input{note}")
    document = read("\\input{part} $a = b$", "note.tex")
    assert found(document) == [(1, "a = b")]
    assert document.problems == [f"{tmp_path / 'part.tex'}:1: note.tex includes itself"]


def test_notebooks_count_every_cell_and_read_only_markdown(read):
    cells = [
        {"cell_type": "code", "source": "$a = b$"},
        {"cell_type": "markdown", "source": ["text\n", "$c = d$"]},
    ]
    (relation,) = relations(read(json.dumps({"cells": cells}), "note.ipynb"))
    assert (relation.formula.cell, relation.line, relation.text) == (2, 2, "c = d")


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_line_ends_and_a_byte_order_mark_change_nothing(read, end):
    text = "# Title\n\n$$\na\n= b\n$$\n```\n$c = d$\n```\n"
    assert found(read("\ufeff" + text.replace("\n", end))) == found(read(text)) == [(5, "a = b")]


def test_maths_that_lost_its_backslashes(read):
    text = "$begin{align} frac{alpha}{2}&=ln,x &=ylogphi end{align}$"
    first, second = (relation.question for relation in relations(read(text, "post.txt")))
    drafts = [first.left.draft, first.right.draft, second.right.draft]
    assert list(map(str, drafts)) == ["alpha/2", "log(x)", "y*log(phi)"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("\\def\\a{\\a\\a} $\\a = 1$", "never stops expanding"),
        ("$$ a = b", "never closed"),
        ("$\\frac{1}{ = 2$", "no partner"),
    ],
)
def test_a_broken_formula_is_reported_as_unread(read, text, reason):
    (relation,) = relations(read(text, "note.tex"))
    assert reason in relation.otherwise.reason


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"a &= b \\ &\quad + c \\ &= d", ["a|b+c|d"]),
        (r"a &= b + \\ &+ c", ["a|b+c"]),
        (r"a &= b \\ c &= d", ["a|b", "c|d"]),
        (r"a &= b \\ -c &= d", ["a|b", "-c|d"]),
        (r"a \\ &= b", ["a|b"]),
        (r"a &= \left( b \right. \\ &\left. + c \right)", ["a|(b+c)"]),
        (r"a &= b && \text{by } (3) \\ &= c \quad (\ast)", ["a|b|c"]),
        (r"a = b, \quad c = d \text{ for } x > 0.", ["a|b", "c|d", "x|0"]),
        (r"a = b \implies c = d", ["a|b", "c|d"]),
        (r"a &= b & c &= d", ["a|b", "c|d"]),
        (r"a &=& b \\ &=& c", ["a|b|c"]),
        (r"x_i = 0, \; i = 1, \dots, n", ["x_i|0"]),
        (r"p(y = 1) = \sum_{i=1}^n x", ["p(y=1)|\\sum_{i=1}^nx"]),
    ],
)
def test_statements(latex, expected):
    cut = statements(read_tokens(latex))
    assert ["|".join(map(spelled, statement.sides)) for statement in cut] == expected
