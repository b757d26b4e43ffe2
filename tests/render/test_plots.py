from pathlib import Path

import numpy as np
import pytest

import derive
from derive.errors import InputError
from derive.render.curves import read_curves
from derive.render.plots import plot_curves


def drawn(figure, panel=0):
    return {line.get_label(): line.get_data() for line in figure.axes[panel].lines}


def test_losses_against_the_zero_one_loss():
    names = ["logistic_loss", "hinge_loss", "sigmoidal_loss", "squared_loss"]
    figure = plot_curves(read_curves(names), derivatives=1)
    values, slopes = drawn(figure), drawn(figure, 1)
    assert list(values) == [*names, "0-1 loss"]
    f, logistic = values["logistic_loss"]
    np.testing.assert_allclose(logistic, np.logaddexp(0, -f))
    np.testing.assert_allclose(slopes["logistic_loss"][1], -1 / (1 + np.exp(f)))
    np.testing.assert_allclose(values["hinge_loss"][1], np.maximum(0, 1 - f))


def test_parameters_and_labels():
    f, loss = drawn(plot_curves(read_curves(["huber_loss"], ["y=0", "delta=2"])))["huber_loss"]
    np.testing.assert_allclose(loss, np.where(abs(f) <= 2, f**2 / 2, 2 * abs(f) - 2))


@pytest.mark.parametrize("name", ["sigmoid", "logistic_symmetry"])
def test_the_logistic_curve_has_its_mirror_image(name):
    (_, curve), (_, mirrored), *_ = drawn(plot_curves(read_curves([name]))).values()
    np.testing.assert_allclose(curve + mirrored, 1)


def test_a_curve_without_that_symmetry_has_none():
    assert len(drawn(plot_curves(read_curves(["softplus"])))) == 1


def test_the_pen_lifts_at_poles_and_jumps_only():
    curves = drawn(plot_curves(read_curves(["tan", "sign(x - 0.005)", "Max(0, 9*x)"])))
    assert [np.isnan(heights).sum() for _, heights in curves.values()] == [2, 1, 0]


@pytest.mark.parametrize(("suffix", "mark"), [("png", b"PNG"), ("svg", b"<svg"), ("PDF", b"%PDF")])
def test_formats_and_replacing(run_derive, suffix, mark):
    file = Path(f"out.{suffix}")
    file.write_text("mine")
    assert run_derive("plot", "-x", "-o", str(file)).exit_code == 2
    assert file.read_text() == "mine"
    assert run_derive("plot", "-x", "-o", str(file), "--force").exit_code == 0
    assert run_derive("plot", "_k", "-o", str(file), "--range", "-2", "-1").exit_code == 0
    assert mark in file.read_bytes()[:400]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["logistic_los"], "did you mean 'logistic_loss'"),
        (["k*x"], "--param k="),
        (["x", "--param", "k=2"], "no variable is named 'k'"),
        (["log(x)", "--range", "-2", "-1"], "has no value"),
        (["x", "--range", "1", "0"], "lower one first"),
        (["logistic_loss", "--param", "y=0"], "y in {-1, 1}"),
        (["x", "-o", "out.txt"], ".png"),
    ],
)
def test_bad_input(run_derive, arguments, message):
    run = run_derive("plot", "-o", "out.png", *arguments)
    assert (run.exit_code, list(Path().iterdir())) == (2, [])
    assert message in run.stderr


def test_a_refuted_result_plots_its_sides_inside_the_domain():
    result = derive.prove("Abs(x) = x", where="x < 0")
    (x, left), (_, right), (at, ends) = drawn(result.plot()).values()
    np.testing.assert_allclose(left, np.where(x < 0, -x, np.nan))
    np.testing.assert_allclose(right, -left)
    assert (at[0], *ends) == (point := result.counterexample["x"], -point, point)


def test_a_size_is_varied_in_whole_steps():
    (n, left), *_ = drawn(derive.prove("Sum(i, (i, 1, n)) = n**2").plot()).values()
    np.testing.assert_array_equal(left, n * (n + 1) / 2)


@pytest.mark.parametrize("claim", ["x = x", "1 + 1 = 3"])
def test_nothing_to_plot(claim):
    with pytest.raises(InputError):
        derive.prove(claim).plot()
