import inspect

import pytest
import sympy

from derive.derivation import (
    Derivation,
    both_sides,
    cancel,
    cite,
    expand,
    jensen,
    require_proved,
    rule,
)
from derive.errors import InputError


@pytest.fixture
def d():
    return Derivation("A test")


def verdicts(derivation):
    return [str(step.result.verdict) for step in derivation.verify()]


def test_a_wrong_step_is_refuted_at_its_own_line_and_the_conclusion_is_not(d):
    line = inspect.currentframe().f_lineno
    (
        d.chain("(x + 1)**2")
        .rewrite(expand())
        .equals("x**2 + 1", "a slip")
        .equals("x**2 + 2*x + 1", "another, which undoes it")
    )
    steps = d.verify()
    assert [(step.line - line, step.result.verdict) for step in steps] == [
        (3, "proved"),
        (4, "refuted"),
        (5, "refuted"),
        (2, "unchecked"),
    ]
    assert {step.file for step in steps} == {__file__}
    assert steps[-1].result.counterexample is None


def test_a_conclusion_inherits_the_conditions_of_its_steps(d):
    d.chain("1").equals("x/x").equals("1 + 0*x")
    last = d.verify()[-1].result
    assert (last.verdict, last.conditions) == ("conditional", ("x != 0",))


def test_a_conclusion_keeps_what_a_middle_line_implied(d):
    chain = d.chain("1").at_most("Sum(1, (i, 1, n))").equals("n")
    assert "n >= 1" in map(str, chain.conclusion.claim.domain.conditions)
    assert verdicts(d) == ["proved"] * 3


def test_relations_compose(d):
    chain = d.chain("x").at_most("Abs(x)").equals("Abs(-x)").less_than("Abs(x) + 1")
    assert str(chain.conclusion.claim) == "x < Abs(x) + 1"
    with pytest.raises(InputError, match="nothing follows"):
        chain.at_least("0")
    with pytest.raises(InputError, match="nothing follows"):
        d.chain("0").differs_from("1").differs_from("0")


def test_an_equation_is_checked_both_ways(d):
    d.equation("x = 2").rewrite(both_sides("_**2"))
    assert verdicts(d) == ["proved", "refuted", "unchecked"]


def test_lines_go_in_and_out_as_sympy(d):
    x = sympy.Symbol("x")
    chain = d.chain((x + 1) ** 2, where=x > 0).rewrite(expand()).greater_than(1)
    assert list(chain) == [(x + 1) ** 2, x**2 + 2 * x + 1, 1]
    assert set(verdicts(d)) == {"proved"}


def test_a_rule_of_ones_own_is_not_trusted(d):
    d.chain("(a + b)**2").rewrite(rule("a dream", "(x + y)**2 = x**2 + y**2"))
    assert verdicts(d) == ["refuted"]


def test_a_slip_is_clean_only_if_refuted(d):
    d.slip("sqrt(x**2) = x")
    d.slip("sqrt(x**2) = x", where="x > 0")
    assert [step.clean for step in d.verify()] == [True, False]


def test_contradictory_conditions_are_found_even_if_no_line_uses_them(d):
    d.where("a > 1", "a < 0")
    d.chain("x + x").rewrite(cancel())
    (step,) = d.verify()
    assert isinstance(step.result.error, InputError)


def test_definitions_are_neither_circular_nor_repeated(d):
    d.define("a = b + 1")
    with pytest.raises(InputError, match="circular"):
        d.define("b = 2*a")
    with pytest.raises(InputError, match="defined already"):
        d.define("a = 2")


def test_a_derivative_by_a_defined_name_varies_it_inside_other_definitions(d):
    d.define("z = w*x")
    d.define("h = z**2")
    d.define("L = h**3")
    d.chain("diff(L, w)").equals("diff(L, h)*diff(h, z)*diff(z, w)", "chain rule")
    assert verdicts(d) == ["given"] * 3 + ["proved"]


def test_checking_nothing_is_an_error(d):
    d.define("a = 1")
    with pytest.raises(InputError, match="no step to check"):
        d.verify()
    d.chain("a")
    with pytest.raises(InputError, match="no steps"):
        d.verify()


def test_a_citation_must_meet_the_conditions_even_if_its_line_is_true(d):
    d.chain("exp(x + y)", name="law", where="x > 0").equals("exp(x)*exp(y)")
    d.chain("exp(a + b)", where="a > 1").rewrite(cite("law"))
    d.chain("exp(a + b)").rewrite(cite("law"))
    steps = d.verify()
    assert [step.result.verdict for step in steps] == ["proved", "proved", "tested"]
    assert "a > 0" in steps[-1].result.reason


def test_a_condition_on_a_free_name_says_nothing_of_a_bound_one(d):
    d.chain("exp(2*x)", name="law", where="x > 0").equals("exp(x)**2")
    d.chain("Sum(exp(2*k), (k, 1, n))").rewrite(cite("law"))
    d.chain("k + Sum(exp(2*k), (k, -1, n))", where="k > 0").rewrite(cite("law"))
    assert verdicts(d) == ["proved", "proved", "tested"]


def test_a_citation_inherits_missing_conditions_in_its_own_variables(d):
    detour = d.chain("x + 1").equals("x*(1 + 1/x)").equals("1 + x")
    d.chain("sin(a) + 1").rewrite(cite(detour))
    last = d.verify()[-1].result
    assert (last.verdict, last.conditions) == ("conditional", ("sin(a) != 0",))


def test_citing_a_refuted_result_proves_nothing(d):
    d.chain("x**2", name="wrong").equals("2*x")
    d.chain("a**2", where="a = 2").rewrite(cite("wrong"))
    assert verdicts(d) == ["refuted", "unchecked"]


def test_a_cited_bound_turns_round_under_a_minus_sign(d):
    bound = d.chain("exp(x)").at_least("1 + x")
    chain = d.chain("2 - 3*exp(a)").rewrite(cite(bound))
    assert str(chain.conclusion.claim) == "2 - 3*exp(a) <= 2 - 3*(1 + a)"
    assert verdicts(d) == ["proved", "proved"]


def test_a_cited_result_keeps_its_own_definitions(d):
    d.define("P(x) = x**2")
    with pytest.raises(InputError, match="nothing to change"):
        d.chain("P(-x)").rewrite(cite("logistic_symmetry:symmetry"))


def test_a_law_is_tested_and_what_rests_on_it_says_so(d):
    d.law("sin(x) = x", "for small angles")
    hermite = d.law("Sum(floor(x + k/n), (k, 0, n - 1)) = floor(n*x)", "Hermite")
    d.chain("1 + floor(m*a)", where=["m in Z", "m > 2"]).rewrite(cite(hermite, n="m"))
    steps = d.verify()
    assert [step.result.verdict for step in steps] == ["refuted", "given", "given"]
    assert "assuming Sum(floor(" in steps[-1].result.reason
    d.parts.pop(0)
    d.define("L(y, f) = (f - y)**2")
    d.export("L(y, f)", name="loss")
    with pytest.raises(InputError, match="not proved but given"):
        require_proved(d.losses["loss"])


def test_an_assumption_is_named_by_the_results_that_use_it(d):
    balance = d.assume("a*p = b*q", "detailed balance")
    d.chain("a*p - b*q").rewrite(cite(balance)).rewrite(cancel())
    d.chain("x + x").rewrite(cancel())
    *_, conclusion, unrelated = (step.result for step in d.verify())
    assert conclusion.verdict == "proved"
    assert conclusion.reason.endswith("assuming a*p = b*q")
    assert "assuming" not in unrelated.reason


WEIGHTS = ["w[i] >= 0", "Sum(w[i], (i, 1, n)) = 1"]


@pytest.mark.parametrize(
    ("function", "line", "where"),
    [
        ({"concave": "log(_)"}, "log(Sum(w[i]*x[i], (i, 1, n)))", ["x[i] > 0"]),
        ({"convex": "exp(_)"}, "1 - Sum(w[i]*exp(a*x[i]), (i, 1, n))", []),
        ({"convex": "Abs(_)"}, "Abs(Sum(w[i]*x[i], (i, 1, n)))", []),
        ({"convex": "_**3", "on": "[0, oo)"}, "Sum(w[i]*x[i], (i, 1, n))**3", ["x[i] >= 0"]),
    ],
)
def test_jensen(d, function, line, where):
    d.chain(line, where=WEIGHTS + where).rewrite(jensen(**function, weights="w[i]"))
    assert verdicts(d) == ["proved"]


@pytest.mark.parametrize(
    ("function", "where"),
    [
        ({"concave": "_**2"}, WEIGHTS),
        ({"convex": "_**2"}, WEIGHTS[:1]),
        ({"convex": "_**2"}, WEIGHTS[1:]),
    ],
)
def test_jensen_is_refuted_without_its_conditions(d, function, where):
    d.chain("Sum(w[i]*x[i], (i, 1, n))**2", where=where).rewrite(jensen(**function, weights="w[i]"))
    assert verdicts(d) == ["refuted"]


def test_jensen_names_a_condition_that_fails_beside_a_true_line(d):
    chain = d.chain("(a*x + b*y)**2", where=["a = 1/4", "b = 1/4"])
    chain.rewrite(jensen(convex="_**2", weights=["a", "b"]))
    (step,) = d.verify()
    assert step.result.verdict == "tested"
    assert "weights that sum to 1" in step.result.reason


def test_a_kinked_loss_is_proved_piece_by_piece(d):
    d.define("L(y, f) = Max(tau*(y - f), (tau - 1)*(y - f))")
    d.export("L(y, f)", name="pinball", where="0 < tau < 1", parameters={"tau": 0.5}, mean="f")
    loss = d.losses["pinball"]
    slopes = [sympy.sympify(str(piece.gradient)) for piece in loss.pieces]
    assert slopes == sympy.sympify(["-tau", "1 - tau"])
    assert verdicts(d) == ["given"] + ["proved"] * 5


def test_a_loss_must_be_defined_for_every_score(d):
    d.define("L(y, f) = f - y*log(f)")
    d.export("L(y, f)", name="rate")
    with pytest.raises(InputError, match="conditional"):
        require_proved(d.losses["rate"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parameters": {"c": 0}}, "c = 0 does not meet the conditions: c > 0"),
        ({"parameters": {"c": 1}, "mean": "exp(mu)"}, "must be a function of the score"),
    ],
)
def test_a_mistake_in_an_export_is_named(d, options, message):
    d.define("L(y, f) = c*(f - y)**2")
    with pytest.raises(InputError, match=message):
        d.export("L(y, f)", name="scaled", where="c > 0", **options)


def test_a_function_without_its_arguments_is_not_taken_for_a_constant(d):
    d.define("L(y, f) = (f - y)**2")
    with pytest.raises(InputError, match=r"write L\(y, f\)"):
        d.chain("diff(L, f)")


def test_a_loss_needs_a_default_for_each_parameter(d):
    d.define("L(y, f) = c*(f - y)**2")
    with pytest.raises(InputError, match="also depends on c"):
        d.export("L(y, f)", name="scaled")


def test_an_index_in_a_line_of_an_equivalence_is_one_index(d):
    d.where("p[k] > 0")
    d.equation("x[k] = 0").iff("x[j] = 0")
    d.equation("x[k] = 0").iff("p[j]*x[k] = 0")
    assert verdicts(d) == ["refuted", "refuted", "unchecked", "proved", "proved", "proved"]


def test_a_condition_on_the_last_entry_is_not_one_on_every_entry(d):
    d.where("x[n] > 0")
    d.chain("Sum(x[i], (i, 1, n))").greater_than("0")
    d.chain("x[1]", where="w in R^n").greater_than("0")
    assert verdicts(d) == ["refuted", "refuted"]


def test_a_later_line_cannot_change_what_a_condition_meant(d):
    chain = d.chain("x[1]", where="x[n] > 0").greater_than("0")
    with pytest.raises(InputError, match="makes a size of an index"):
        chain.equals("Sum(0, (i, 1, n))")


def test_what_only_a_middle_line_implies_is_a_condition_of_the_conclusion(d):
    chain = d.chain("Abs(m)").equals("Sum(1, (i, 1, m))")
    assert chain.conditions == ()
    assert list(map(str, chain.equals("m").conditions)) == ["m in Z", "m >= 1"]


def test_a_result_about_a_constant_is_no_proof_for_a_random_variable(d):
    constant = d.chain("E[c**2]").equals("c**2")
    uses = (d.chain(f"E[{x}**2]", where="X random").rewrite(cite(constant)) for x in "aX")
    assert [use.conclusion.lemma.bridges is not None for use in uses] == [True, False]
