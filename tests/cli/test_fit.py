import json
from io import StringIO

import duckdb
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from click.testing import CliRunner
from numpy.testing import assert_allclose

from derive.cli import main

CLEAN = """\
income,dose,town,cost
1200.5,1.125,Lyon,3.5
800.25,2.250,Orléans,1.25
3100.75,0.500,Lyon,7.5
950.5,3.375,Paris,2.75
2200.25,1.750,Orléans,6.5
1800.5,2.125,Paris,3.25
640.75,0.875,Lyon,1.5
"""
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = smf.ols("cost ~ income + dose + town", pd.read_csv(StringIO(CLEAN))).fit()
ORDER = ["Intercept", "income", "dose", "town[T.Orléans]", "town[T.Paris]"]


@pytest.fixture
def run(tmp_path):
    def run(content, *options, name="it's [1].csv", target="cost"):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        arguments = [str(tmp_path / name), "--target", target, "--loss", "squared_loss", *options]
        return CliRunner().invoke(main, ["fit", *arguments], catch_exceptions=False)

    return run


@pytest.fixture
def terms(run):
    def terms(*arguments, **options):
        result = run(*arguments, "--output-format", "json", **options)
        assert result.exit_code == 0, result.stderr
        return pd.DataFrame(json.loads(result.stdout)["terms"]).set_index("name")

    return terms


SPELLINGS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": EUROPEAN,
    "thousands": EUROPEAN.replace("1200,5", "1.200,5").replace("3100,75", "3 100,75"),
    "quoted thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "byte-order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 3),
    "title": "Report on income, cost\n\n" + CLEAN,
    "title of two lines": '"Report\nfor May"\n' + CLEAN,
    "padded title": "Costs;;;\n;;;\n" + EUROPEAN,
    "empty rows": CLEAN.replace("3.5\n", "3.5\n\n,,,\n  \n") + "\n\n",
    "spaces": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "capitals": CLEAN.replace("cost", "COST"),
    "decomposed accent": CLEAN.replace("é", "e\u0301", 1),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_as_people_save_it(terms, spelling):
    found = terms(SPELLINGS[spelling])
    assert list(found.index) == ["(intercept)", "income", "dose", "town=Orléans", "town=Paris"]
    assert_allclose([found.coef, found.stderr], [EXPECTED.params[ORDER], EXPECTED.bse[ORDER]])


def test_parquet(terms, tmp_path):
    duckdb.from_df(pd.read_csv(StringIO(CLEAN))).write_parquet(str(tmp_path / "t.parquet"))
    assert_allclose(terms(None, name="t.parquet").coef, EXPECTED.params[ORDER])


def test_two_columns_with_decimal_commas(terms):
    assert_allclose(terms("x;cost\n0,5;2,5\n1,5;4,5\n2,5;6,5\n").coef, [1.5, 2])


def test_a_mark_that_the_file_leaves_in_doubt(run, terms):
    table = "x;cost\n1.000;1\n2.000;2\n3.000;3\n"
    assert "line 2, column 'x': this could be 1 or 1000" in run(table).stderr
    assert terms(table, "--decimal", ",").coef["x"] == pytest.approx(0.001)


def test_choosing_columns(terms):
    assert list(terms(CLEAN, "--columns", "dose,income").index[1:]) == ["dose", "income"]
    assert list(terms(CLEAN, "--exclude", "town", "--no-intercept").index) == ["income", "dose"]
    table = "g,n,cost\n1,1,2\n1,3,6\n2,1,7\n"
    found = terms(table, "--category", "g", "--weights", "n", "--no-intercept").coef
    assert found.to_dict() == pytest.approx({"g=1": 5, "g=2": 7})


def test_many_categories(terms):
    table = "g,cost\n" + "".join(f"g{k % 60:02},{k % 60}\n" for k in range(180))
    assert_allclose(terms(table).coef, range(60), atol=1e-9)


def test_whatever_is_left_out_is_announced(run):
    indexed = pd.read_csv(StringIO(CLEAN.replace("0.500", "NA"))).to_csv()
    result = run(indexed, "--drop-incomplete")
    assert "left out column 1, which has no name" in result.stderr
    assert "left out 1 of 7 rows" in result.stderr
    assert "6 rows" in result.stdout
    assert "compared with town=Lyon" in result.stdout


def test_a_text_target_and_a_warning(run):
    table = "x,twice,cost\n1,2,low\n2,4,high\n3,6,low\n4,8,high\n"
    result = run(table, "--loss", "logistic_loss")
    assert "A higher score means 'low'" in result.stdout
    assert "column 'twice' follows from 'x'" in result.stderr


def test_a_loss_from_the_users_file(terms, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from derive import Derivation\n"
        "d = Derivation('Shifted squares')\n"
        "d.define('L(y, f) = (f + shift - y)**2')\n"
        "d.export('L(y, f)', name='shifted', parameters={'shift': 0})\n"
    )
    found = terms(CLEAN, "--loss", f"{tmp_path / 'mine.py'}:shifted", "--param", "shift=2")
    assert_allclose(found.coef, EXPECTED.params[ORDER] - [2, 0, 0, 0, 0])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLEAN.replace("0.500", "0.5OO"), [], "line 4, column 'dose': '0.5OO' is not a number"),
        ("Title\n\n" + CLEAN.replace("3100.75", "\n#REF!"), [], "line 7, column 'income'"),
        (CLEAN.replace("0.500", '"0,5"'), [], "line 4, column 'dose': '0,5' is not a number"),
        (CLEAN.replace("0.500", ""), [], "line 4, column 'dose': the value is missing"),
        (CLEAN.replace(",Lyon,7.5", ""), [], "line 4, column 'town': the value is missing"),
        (CLEAN.replace("0.500", "0,500"), [], "line 4: more cells than the header's 4"),
        (CLEAN.replace("Paris", '"Paris', 1), [], "line 5"),
        (CLEAN.replace("Paris", "PARIS", 1), [], "only in case"),
        (CLEAN.replace("dose", "income"), [], "2 columns named 'income'"),
        (CLEAN + "10693.5,12,Total,26.25\n", [], "line 9, column 'town': 'Total' looks like"),
        ("a;b;x;cost\n1,5;2,5;0.5;1\n2,5;1,5;0.7;2\n", [], "'0.5' looks like a quantity"),
        ("x,cost\n$5,1\n$6,2\n$5,3\n", [], "'$5' looks like a quantity"),
        ("x,cost\n2024-01-05,1\n2024-01-06,2\n", [], "looks like a quantity"),
        ("x,cost\n" + "".join(f"id{k},{k}\n" for k in range(9)), [], "9 different texts"),
        (CLEAN.encode("latin-1"), [], "is not UTF-8"),
        (CLEAN.replace("cost", "costs"), [], "did you mean 'costs'"),
        (CLEAN.splitlines()[0], [], "no complete row"),
        ("", [], "no columns"),
        (None, [], "no such file"),
        (CLEAN, ["--columns", "cost"], "is the target"),
        (CLEAN, ["--param", "delta"], "a name and a number"),
        (CLEAN, ["--loss", "logistic_loss"], "line 4, column 'cost': 7.5 is a third class"),
        ("x,cost\n1,0\n2,1\n", ["--loss", "logistic_loss"], "column 'x' predicts"),
    ],
)
def test_a_refusal_names_the_place_and_the_cause(run, content, options, message):
    result = run(content, *options)
    assert result.exit_code != 0
    assert message in result.stderr
    assert not result.stdout
