"""The tables of predicted against observed, part by part."""

import numpy as np
import pytest
from scipy import stats
from simulated_models import claims, classes, risks, values

from reportgen import evaluate
from reportgen.lookup import Lookup

IDS = ("error_by_prediction", "error_by_narrow_range", "calibration_by_range", "calibration_by_class")


def table(evaluation, id):
    series = Lookup(evaluation.result).series(id, evaluation.result.models[0])
    return {name: np.array(column, float) for name, column in (series.places | series.values).items()}


def test_the_bins_have_equal_counts_and_exact_binomial_intervals():
    rows = risks(rows=500, shift=-3)
    bins = table(evaluate(**rows), "calibration_by_range")
    assert bins["cases"].tolist() == [50] * 10
    for position, members in enumerate(np.argsort(rows["score"]).reshape(10, 50)):
        events, expected = int(rows["truth"][members].sum()), rows["score"][members].mean()
        assert (bins["lower"][position], bins["upper"][position]) == pytest.approx(
            stats.binomtest(events, 50).proportion_ci()
        )
        one_sided = min(stats.binomtest(events, 50, expected, side).pvalue for side in ("less", "greater"))
        assert bins["p_value"][position] == pytest.approx(min(1, 2 * one_sided))


def test_tied_probabilities_stay_together_and_apart_from_the_next():
    evaluation = evaluate(truth=[1, 0] * 3, score=np.repeat([0.1, 0.2, 0.5], 2), count=[50, 450, 60, 240, 100, 100])
    assert table(evaluation, "calibration_by_range")["cases"].tolist() == [500, 300, 200]


def test_errors_are_by_fifths_of_the_prediction_with_students_t():
    rows = claims(rows=500)
    ranges = table(evaluate(**rows), "error_by_prediction")
    errors = (rows["predicted"] - rows["truth"])[np.argsort(rows["predicted"]).reshape(5, 100)]
    test = stats.ttest_1samp(errors, 0, axis=1)
    assert ranges["bias"] == pytest.approx(errors.mean(axis=1))
    assert ranges["p_value"] == pytest.approx(test.pvalue)
    assert ranges["lower"] == pytest.approx(test.confidence_interval().low)


def test_twentieths_need_600_cases_and_say_how_many_even_units_each_is_worth():
    assert "error_by_narrow_range" not in {series.id for series in evaluate(**claims(rows=599)).result.series}
    rows = {"truth": np.arange(600.0) % 7, "predicted": np.arange(600) / 100}
    assert table(evaluate(**rows), "error_by_narrow_range")["even_units"].tolist() == [30] * 20
    weighted = table(evaluate(**rows, weight=np.tile([1, 3], 300)), "error_by_narrow_range")
    assert weighted["even_units"] == pytest.approx([60**2 / (15 * 1 + 15 * 9)] * 20)
    clustered = table(evaluate(**rows, cluster=np.arange(600) // 5), "error_by_narrow_range")
    assert clustered["even_units"] == pytest.approx([6] * 20)


@pytest.mark.parametrize("design", [{}, {"weight": 1 + np.arange(20_000) % 3}, {"cluster": np.arange(20_000) // 4}])
def test_r_agrees_on_a_sample_that_lacks_a_range(design):
    rng, usual = np.random.default_rng(0), np.full(19_999, 0.3)
    first, second = np.r_[usual, 0.6], np.r_[0.5, usual]
    counts = {"truth": rng.poisson(first), "predicted": {"a": first, "b": second}, "family": "poisson"}
    for rows in (counts, {"truth": rng.random(20_000) < first, "score": first}):
        result = evaluate(**rows, **design, replicates=100, r=True, r_rows=1000).result
        assert {series.r.verdict for series in result.series if series.r} == {"agrees"}


def test_copies_in_one_cluster_add_no_certainty():
    rows = claims(rows=500)
    copies = {name: np.tile(column, 3) for name, column in rows.items()}
    clustered = table(evaluate(**copies, cluster=np.tile(np.arange(500), 3)), "error_by_prediction")
    assert clustered["upper"] == pytest.approx(table(evaluate(**rows), "error_by_prediction")["upper"])


@pytest.mark.parametrize("model", [claims, risks, classes])
def test_r_agrees_under_weights_counts_and_clusters(model):
    rng = np.random.default_rng(1)
    design = {"weight": rng.lognormal(size=600), "count": rng.integers(1, 4, 600)}
    for options in (design, design | {"cluster": rng.integers(25, size=600)}):
        result = evaluate(**model(rows=600), **options, replicates=100, r=True).result
        assert {series.r.verdict for series in result.series if series.id in IDS} == {"agrees"}


@pytest.mark.parametrize("seed", range(4))
def test_the_shape_of_plain_errors_gets_the_weaker_of_hotellings_test_and_the_classical_one(seed):
    rows = values(seed, rows=200, predict=lambda signal: 1.05 * signal)
    ranges = table(evaluate(**rows), "error_by_prediction")
    x = np.interp(rows["predicted"], [ranges["low"][0], *ranges["high"]], np.linspace(-1, 1, 6))
    powers = np.column_stack([x, x**2, x**3])
    centred, errors = powers - powers.mean(axis=0), rows["truth"] - rows["predicted"]
    products = centred * errors[:, np.newaxis]
    means = products.mean(axis=0)
    covariances = np.cov(products.T), np.cov(centred.T, ddof=0) * np.mean(errors**2)
    t_squared = min(200 * means @ np.linalg.solve(it, means) for it in covariances)
    assert ranges["shape_p_value"] == pytest.approx([stats.f.sf(t_squared * 197 / (3 * 199), 3, 197)] * 5)


def test_a_count_is_that_many_rows_in_the_test_of_shape():
    rows = claims(rows=500)
    copies = {name: np.repeat(column, 2) for name, column in rows.items()}
    counted = table(evaluate(**rows, count=np.full(500, 2)), "error_by_prediction")
    assert counted["shape_p_value"] == pytest.approx(table(evaluate(**copies), "error_by_prediction")["shape_p_value"])


@pytest.mark.parametrize("unit", [1e-150, 1e150])
def test_the_test_of_shape_does_not_depend_on_the_unit(unit):
    def p_value(size):
        return table(evaluate(**claims(size=size), task="regression"), "error_by_prediction")["shape_p_value"]

    assert p_value(unit) == pytest.approx(p_value(1))
