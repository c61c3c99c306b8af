"""What the checker says to answers as learners write them."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import acf, case_data, check, hint, progress
from timeseries_course.exercises import wording
from timeseries_course.exercises.feedback import CORRECT, LOOKS, NOT_YET, Verdict, verdict_on
from timeseries_course.exercises.kinds import Function, Mistake, as_shape
from timeseries_course.exercises.lessons import (
    SOURCES,
    answer_from,
    exercise_named,
    lesson_of,
    solution,
    solution_code,
)
from tools import lessons

pytestmark = pytest.mark.usefixtures("on_stanli")


def by_sorting(paths, share):
    ordered, tail = np.sort(paths, axis=0), int(len(paths) * (1 - share) / 2)
    return ordered[tail], ordered[-tail - 1]


def with_mean_for_median(draws):
    changes = 100 * np.expm1(draws)
    return np.quantile(changes, 0.05), changes.mean(), np.quantile(changes, 0.95)


def in_place(y, lag):
    y -= y.mean()
    return y[lag:] @ y[: len(y) - lag] / (y @ y)


def by_slices(y, w):
    return [sum(y[t + 1 - w : t + 1]) / w if t >= w - 1 else None for t in range(len(y))]


@pytest.mark.parametrize(
    ("name", "answer", "reply"),
    [
        ("trailing_average", lambda y, w: pd.Series(y).rolling(w).mean(), "Correct"),
        ("trailing_average", by_slices, "Correct"),
        ("trailing_average", lambda y, w: y * 1j, "got complex ones"),
        ("trailing_average", lambda y, w: np.convolve(y, np.ones(w) / w, "valid"), "Keep a NaN"),
        ("trailing_average", lambda y, w: by_slices(y, w) if len(y) < 20 else y, "at position 0"),
        ("largest_fall", lambda y: -np.diff(y[1:]).min(), "Not yet"),
        ("largest_fall", lambda y: -np.diff(y[:-1]).min(), "Not yet"),
        ("lead", lambda a, b: np.abs(solution("lead")(a, b)), "Not yet"),
        ("suspects", lambda x, k: (d := abs(x - x.mean())) > k * np.median(d), "Not yet"),
        ("percent_change", with_mean_for_median, "Not yet"),
        ("matching_alpha", lambda w: 2 / (w + 1) + 1e-6, "I expected 0.5 and got 0.500001."),
        ("trailing_average", lambda y, w: y.rolling(w).mean(), "belongs to pandas"),
        ("trailing_average", lambda y, w: y[1:] - y, "different lengths"),
        ("trailing_average", lambda y, w: y[len(y)], "lambda y, w: y[len(y)]"),
        ("trailing_average", lambda y, w: sma(y, w), "run the cell that defines"),  # noqa: F821
        ("autocorrelation", lambda y, k: np.corrcoef(y[k:], y[:-k])[0, 1], "ordinary correlation"),
        ("autocorrelation", lambda y, k: abs(acf(y, k)[k]), "Not yet"),
        ("autocorrelation", in_place, "you changed an array"),
        ("interval", by_sorting, "Correct"),
        ("chance_of_no_return", lambda draws: np.mean(draws.sum(axis=1) > 1), "Not yet"),
        ("best_stock", lambda draws, a, b: draws[int(len(draws) * a / (a + b))], "Not yet"),
    ],
    ids=itertools.count(),
)
def test_python_answers(name, answer, reply, capsys):
    check(name, answer)
    assert reply in capsys.readouterr().out


QUANTILE_METHODS = [
    "inverted_cdf",
    "averaged_inverted_cdf",
    "closest_observation",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "linear",
    "median_unbiased",
    "normal_unbiased",
    "lower",
    "higher",
    "midpoint",
    "nearest",
]
ASK_FOR_QUANTILES = [
    name
    for name in lesson_of()
    if isinstance(exercise_named(name), Function) and "np.quantile(" in solution_code(name)[1]
]


@pytest.mark.parametrize("name", ASK_FOR_QUANTILES)
def test_any_definition_of_a_quantile_passes(name):
    imports, cell = solution_code(name)
    for method in QUANTILE_METHODS:
        defined = f"{imports}\nquantile = lambda *a, **k: np.quantile(*a, **k, method={method!r})"
        answer = answer_from(defined, cell.replace("np.quantile(", "quantile("))
        assert verdict_on(name, answer).heading == CORRECT, method


def test_only_the_smallest_case_that_fails_is_shown_with_its_prints(capsys):
    def wrong_from_six_values(y):
        print("length", len(y))
        return -np.diff(y).min() + (len(y) >= 6)

    check("largest_fall", wrong_from_six_values)
    printed, verdict = capsys.readouterr().out.split("Not yet")
    assert printed == "length 6\n" and verdict.split("]")[0].count(",") == 5


def test_a_few_results_among_errors_are_no_evidence_of_a_mistake():
    def mostly_broken(window):
        return {3: 1 / 3}[window]

    assert "newest value" not in verdict_on("matching_alpha", mostly_broken).message


@given(st.floats(-1e9, 1e9), st.floats(1e-12, 1))
def test_numbers_that_differ_never_look_the_same(number, share):
    assert len(set(wording.apart(number, number + share * max(abs(number), 1), 2))) == 2


OWN_NAMES = {"steps": "z", "first_level": "start"}
VARIANCES = {"], sigma_level)": "], sigma_level^2)", "l, sigma_obs)": "l, square(sigma_obs))"}
REORDERED = {"real intercept;\n  real phi;": "real phi, intercept;"}
SPLIT_OTHERWISE = {"y ~ normal(level,": "level - y ~ normal(0,", "(1, 0.5)": "(1, 0.25)"}


@pytest.mark.parametrize(
    ("name", "edits", "said", "unsaid"),
    [
        ("ar_one", {"(0, 0.5)": "(0, 5)"}, "phi ~ normal(0, 5);\nIt is too wide", "no "),
        ("ar_one", {"(0, 0.5)": "(0, 5000)"}, "The model has normal(0, 0.5)", "no "),
        ("ar_one", REORDERED | {"(0, 0.5)": "(0, 0.4)"}, "too narrow", "intercept"),
        ("ar_one", {"(0, 0.5)": "(1, 0.5)"}, "The model has normal(0, 0.5)", "sigma"),
        (
            "ar_one",
            {"phi ~ normal(0, 0.5);": ""},
            "no line that gives the distribution for phi",
            "sigma",
        ),
        ("ar_one", {"lower=0": "lower=0.0", "(0, 0.5)": "(0, 5)"}, "too wide", "lower"),
        (
            "arma_program",
            {"normal_lpdf(v | 0, sigma * sqrt(r))": "-log(sigma) - v^2"},
            "Your likelihood",
            "no line",
        ),
        ("ar_one", {"real phi": "real<lower=0> phi"}, "no such bound", "likelihood"),
        ("local_level_program", VARIANCES, "an sd, and not a variance", "lognormal"),
        ("local_level_program", {"lognormal": "normal"}, "the model uses lognormal", "likelihood"),
        ("local_level_program", SPLIT_OTHERWISE, "lognormal(1, 0.25)", "for level"),
        ("matrix_filter", {"t > 2": "t > 3"}, "if (t > 3) target +=", "sigma"),
        ("garch_program", {"1 - alpha>": "1>"}, "The model has upper=1 - alpha", "likelihood"),
        ("two_regimes", {"ordered[2]": "vector[2]"}, "Declare mu as ordered", "likelihood"),
        ("poisson_level", OWN_NAMES | {"(0, 0.2)": "(0, 2)"}, "too wide", "likelihood"),
        (
            "poisson_level",
            OWN_NAMES | {"z ~ normal(0, 1)": "z ~ normal(0, 3)"},
            "z may differ",
            "differs",
        ),
        ("level_forecast", {"[h], sigma_obs": "[h], sigma_level"}, "too close together", "line "),
        ("level_forecast", {"future_level[h - 1]": "0 + level[n]"}, "may be yours", "line "),
    ],
    ids=itertools.count(),
)
def test_a_wrong_stan_answer_is_told_where_and_how(name, edits, said, unsaid):
    verdict = verdict_on(name, exercise_named(name).edited(edits))
    assert verdict.heading == NOT_YET and said in verdict.message and unsaid not in verdict.message


@pytest.mark.parametrize(
    ("old", "new", "reply"),
    [
        ("model {", "model { // and so on...", "Correct"),
        ("model {", "model { /* ... */", "Correct"),
        ("model {", "model { # the priors", "comment begins with //"),
        ("square(sigma_level)", "sigma_level**2", "x^2"),
        ("square(sigma_level)", "square(sigma)", "line"),
        ("t in 2:n", "t in 2:(n + 1)", "if (observed[t])"),
        ("int n;", "int N; int n;", "no data called N"),
        ("sigma_obs", "noise", "need the draws of sigma_obs"),
    ],
)
def test_stan_answers(old, new, reply):
    answer = exercise_named("filter_with_gaps").edited({old: new})
    assert reply in repr(verdict_on("filter_with_gaps", answer))


@pytest.mark.parametrize(
    ("name", "edits"),
    [
        ("matrix_filter", {"T' + Q": "T' - Q"}),
        ("kalman_likelihood", {"variance += ": "variance -= "}),
        ("garch_program", {"alpha * square(y[t - 1])": "alpha * y[t - 1]"}),
    ],
)
def test_a_variance_that_can_be_negative_is_found_without_pystan(name, edits, monkeypatch):
    monkeypatch.setenv("TIMESERIES_COURSE_ENGINE", "stanli")
    message = verdict_on(name, exercise_named(name).edited(edits)).message
    assert "must be positive" in message and "It stopped here" in message


def test_a_scale_whose_bound_is_too_low_is_named():
    answer = exercise_named("ar_one").edited({"lower=0": "lower=-1"})
    assert "Declare sigma with <lower=0>" in verdict_on("ar_one", answer).message


def test_a_case_needs_200_paths():
    assert as_shape(np.ones((200, 3)), (-1, 3), "paths").shape == (200, 3)
    with pytest.raises(Mistake, match="I expected paths"):
        as_shape(np.ones((199, 3)), (-1, 3), "paths")


def test_verdicts_differ_by_more_than_colour_and_keep_text_as_text():
    marks, borders = zip(*[(mark, border.split()[0]) for mark, border in LOOKS.values()])
    assert len(set(marks)) == len(set(borders)) == 3
    page = Verdict(NOT_YET, "I got <script>.")._repr_html_()
    assert "&lt;script&gt;" in page and "✘" in page


def test_hints_come_one_at_a_time(capsys):
    first, second = exercise_named("trailing_average").hints[:2]
    hint("trailing_average")
    said = capsys.readouterr().out
    assert first in said and second not in said
    hint("trailing_average")
    assert second in capsys.readouterr().out


def test_an_unknown_name_gets_the_nearest_and_stops_no_notebook(capsys):
    hint("trailing_avg")
    check("trailing_avg", solution("trailing_average"))
    assert capsys.readouterr().out.count("The nearest is 'trailing_average'") == 2
    with pytest.raises(ValueError, match="may have a new exercise in its place"):
        case_data("advert_return")
    with pytest.raises(ValueError, match="not a case"):
        case_data("trailing_average")


def save(folder, source, verdicts):
    """A learner's copy, with these outputs under its first exercises."""
    notebook = lessons.learner_notebook(source)
    cells = [cell for cell in notebook.cells if "exercise" in lessons.tags(cell)]
    for cell, output in zip(cells, verdicts):
        cell.outputs = [output]
    (folder / f"{source.stem}.ipynb").write_text(json.dumps(notebook))


def test_progress_reads_the_saved_notebooks(tmp_path):
    shown = {"output_type": "display_data", "data": {"text/plain": [f"{CORRECT} Well done."]}}
    printed = {"output_type": "stream", "text": "a line of mine\nCorrect. As in release 0.1."}
    wrong = {"output_type": "stream", "text": "Not yet. Correct. is not what I said."}
    save(tmp_path, SOURCES[1], [shown, wrong, printed])
    (tmp_path / f"{SOURCES[2].stem}.ipynb").write_text('{"cells": [')
    names = [name for name in lesson_of() if lesson_of()[name] == SOURCES[1]]

    report = progress(tmp_path)
    assert report.lessons[1].solved == [names[0], names[2]]
    assert "damaged" in str(report.lessons[2]) and "no such file" in str(report.lessons[3])
    assert repr(report).endswith(f'Next: "{names[1]}", in {SOURCES[1].stem}.ipynb.')


def test_progress_never_counts_the_solved_copies():
    assert not any(one.solved for one in progress(lessons.solved_path(SOURCES[0]).parent).lessons)
