import numpy as np
import pytest

import gridrl as gr


def names(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_the_band_is_students_interval_for_the_mean():
    ax = gr.plot.learning_curve([[0, 5], [1, 5], [2, 5]])
    assert ax.lines[0].get_xydata().tolist() == [[1, 1], [2, 5]]
    x, y = ax.collections[0].get_paths()[0].vertices.T
    half = 4.302653 / np.sqrt(3)
    assert np.allclose([y[x == 1].min(), y[x == 1].max()], [1 - half, 1 + half])
    assert (y[x == 2] == 5).all()


def test_one_run_has_no_band_and_its_moving_mean_looks_only_back():
    returns = np.array([4.0, 0, 2, 6])
    ax = gr.plot.learning_curve(returns, smooth=2)
    assert [line.get_ydata().tolist() for line in ax.lines] == [[4, 0, 2, 6], [4, 2, 1, 4]]
    assert not ax.collections
    assert returns.tolist() == [4, 0, 2, 6]


def test_several_runs_are_drawn_smoothed_only():
    assert len(gr.plot.learning_curve({"a": [4, 0, 2], "b": [1, 2, 3]}, smooth=2).lines) == 2


def test_thinning_keeps_the_ends_and_every_spike():
    returns = np.zeros(100_000)
    returns[[10, 54_321]] = 7, -3
    x, y = gr.plot.learning_curve(returns).lines[0].get_data()
    assert len(x) <= 302
    assert (x[0], x[-1], x[y.argmax()], x[y.argmin()]) == (1, 100_000, 11, 54_322)


def test_a_level_with_a_curves_name_takes_its_colour():
    ax = gr.plot.learning_curve({"a": [1, 2], "b": [2, 3]}, levels={"b": 4, "best": 5})
    colours = {line.get_ydata()[0]: line.get_color() for line in ax.lines}
    assert colours[4] == colours[2] != colours[5]
    assert names(ax) == ["a", "b", "best"]


def test_curves_differ_even_when_the_colours_run_out():
    ax = gr.plot.learning_curve({n: [0, n] for n in range(10)})
    assert len({(line.get_color(), line.get_linestyle()) for line in ax.lines}) == 10


def test_convergence_is_logarithmic_and_marks_an_exact_zero():
    ax = gr.plot.convergence([1, 0.1, 0, 0], bounds=[np.inf, 1, 0.5, 0.25])
    zero, error, bound = ax.lines
    assert ax.get_yscale() == "log"
    assert zero.get_xdata().tolist() == [2]
    assert np.array_equal(error.get_ydata(), [1, 0.1, np.nan, np.nan], equal_nan=True)
    assert bound.get_linestyle() == "--"
    assert names(ax) == ["bound"]


@pytest.mark.filterwarnings("error")
def test_errors_that_are_all_zero_can_be_drawn():
    ax = gr.plot.convergence([0, 0])
    ax.figure.draw_without_rendering()
    assert ax.lines[0].get_xdata().tolist() == [0]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: gr.plot.learning_curve(np.zeros((2, 2, 2))), "seeds, episodes"),
        (lambda: gr.plot.learning_curve({"a": []}), r"curves\['a'\]"),
        (lambda: gr.plot.learning_curve({"a": [1, np.nan]}), "'a'.*not finite"),
        (lambda: gr.plot.learning_curve([1, 2], smooth=0), "smooth"),
        (lambda: gr.plot.learning_curve([1, 2], x=[1]), "x must have shape"),
        (lambda: gr.plot.learning_curve([1, 2], levels={"best": np.inf}), "best"),
        (lambda: gr.plot.learning_curve([1, 2], levels=3), "levels"),
        (lambda: gr.plot.convergence([1, -1]), "negative"),
        (lambda: gr.plot.learning_curve([1, 2], ylim=3), "ylim must be two numbers"),
        (lambda: gr.plot.convergence({}), "errors is empty"),
    ],
)
def test_bad_input_is_named(draw, message):
    with pytest.raises(gr.GridrlError, match=message):
        draw()


def test_a_short_curve_is_visible_and_counts_whole_episodes():
    assert gr.plot.learning_curve([3]).lines[0].get_marker() == "o"
    assert (gr.plot.learning_curve([1, 2, 3]).get_xticks() % 1 == 0).all()


@pytest.mark.filterwarnings("error")
def test_a_long_name_is_wrapped_in_the_legend():
    ax = gr.plot.learning_curve({"Q-learning with a step size that decays " * 3: [1, 2]})
    ax.figure.draw_without_rendering()
    assert ax.get_legend().get_window_extent().width < ax.figure.bbox.width
