import json

import pytest

from derive.cli.report import finish
from derive.errors import InputError, InternalError
from derive.verify import Result, Step, Verdict, unchecked


@pytest.fixture
def report(capsys, monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(steps, output_format="text", **options):
        with pytest.raises(SystemExit) as stop:
            finish(steps, output_format, **options)
        return stop.value.code, capsys.readouterr().out

    return run


def step(verdict, claim="a = b", **place):
    return Step(Result(claim, Verdict(verdict), "why"), **{"file": "a.md", "line": 3} | place)


@pytest.mark.parametrize("verdict", Verdict)
def test_exit_status(report, verdict):
    assert report([step(verdict)])[0] == (verdict not in {"proved", "given"})
    assert report([step(verdict)], strict=False)[0] == (verdict == "refuted")
    assert report([step(verdict, slip=True)])[0] == (verdict != "refuted")


def test_an_error_is_never_silent(report):
    for error, status in ((InternalError("x"), 1), (InputError("x"), 2)):
        broken = Step(unchecked("a = b", "the cause", error), file="a.md")
        code, text = report([broken], strict=False)
        assert (code, "the cause" in text) == (status, True)
    assert report([step("proved")], problems=["b.md cannot be read"])[0] == 2


def test_the_summary_counts_what_is_not_shown(report):
    steps = [step("proved"), step("tested"), step("tested"), step("unchecked")]
    assert report(steps, strict=False)[1] == "4 steps: 1 proved, 2 tested, 1 unchecked\n"
    assert "a.md:3: tested: a = b\n  why" in report(steps, strict=False, verbose=True)[1]


@pytest.mark.parametrize("output_format", ["text", "github"])
def test_text_is_never_markup_or_a_control_code(report, output_format):
    claim = "[bold]x[i][/] :smile: \x1b[2J\u202e\r\n::warning::"
    _, text = report([step("refuted", claim, file="\x1b]0;a\x07.md")], output_format)
    assert r"[bold]x[i][/] :smile: \x1b[2J\u202e" in text
    assert text.replace("\n", "").isprintable()
    assert "\n::warning" not in text


def test_github_annotation(report):
    _, text = report([step("proved"), step("refuted", "5% = 1", file="a,b.md")], "github")
    assert text.splitlines()[0] == (
        "::error file=a%2Cb.md,line=3,title=derive%3A refuted::a,b.md:3: refuted: 5%25 = 1%0A  why"
    )


def test_json_of_a_document(report):
    _, text = report([step("refuted", cell=2, fixes=("a = -b",))], "json")
    (record,) = json.loads(text)["steps"]
    assert (record["file"], record["line"], record["cell"]) == ("a.md", 3, 2)
    assert record["fixes"] == ["a = -b"]


def test_json_of_a_claim(json_report):
    found = json_report("prove", "2*p = p", "--where", "p in {1/3}")
    (record,) = found["steps"]
    assert record["counterexample"] == {"p": "1/3"}
    assert (record["derivation"], record["file"], record["conditions"]) == (None, None, [])
    assert (found["summary"]["steps"], found["summary"]["refuted"]) == (1, 1)
