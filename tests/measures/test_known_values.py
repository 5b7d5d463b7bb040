"""Small inputs whose values can be worked out by hand, through the public interface."""

import math

import numpy as np
import pytest
from pytest import approx

from reportgen import InputError, evaluate

SIX = {"y_true": [1, 0, 1, 0, 1, 0], "y_score": [0.9, 0.8, 0.7, 0.4, 0.3, 0.1]}
BASE_RATE = {
    "y_true": [1, 0, 1, 0, 1, 0, 1, 0, 0],
    "y_score": [0.95, 0.95, 0.75, 0.75, 0.55, 0.55, 0.35, 0.35, 0.10],
    "n": [4, 1, 4, 19, 1, 70, 1, 200, 700],
}
MIXED = {"y_true": [0, 0, 1, 0, 1, 1], "y_score": [0.1, 0.3, 0.35, 0.6, 0.7, 0.9]}
THREE = {
    "y_true": list("aaabbc"),
    "c": [0.1, 0.2, 0.4, 0.3, 0.1, 0.3],
    "a": [0.6, 0.3, 0.4, 0.2, 0.5, 0.3],
    "b": [0.3, 0.5, 0.2, 0.5, 0.4, 0.4],
}


def scored(truth, score, **more):
    return {"y_true": truth, "y_score": score, **more}


def predicted(truth, prediction, **more):
    return {"y_true": list(truth), "y_pred": list(prediction), **more}


# The table, the options, and the values by id or (id, at). None is undefined; ... has no row.
CASES = {
    "six cases": (
        SIX,
        {},
        {"roc_auc": 2 / 3, "gini": 1 / 3, "ks": 1 / 3, "average_precision": 34 / 45, "pr_auc": 0.7160825964}
        | {"pr_auc_trapezoid": 32 / 45, "tp": 2, "fp": 1, "fn": 1, "tn": 2, "brier": 7 / 30, "youden_threshold": 0.9},
    ),
    "a score at the threshold alerts": (
        scored([1, 0, 0, 1], [0.5, 0.5, 0.2, 0.9]),
        {},
        {"tp": 2, "fp": 1, "roc_auc": 7 / 8},
    ),
    "an inverted score stays inverted": (
        scored([0, 0, 1, 0, 1, 1], [0.9, 0.7, 0.65, 0.4, 0.3, 0.1]),
        {},
        {"roc_auc": 1 / 9, "ks": 0},
    ),
    "lower is positive": (
        scored([0, 0, 1, 0, 1, 1], [0.9, 0.7, 0.65, 0.4, 0.3, 0.1]),
        {"lower_is_positive": True, "threshold": 0.4},
        {"roc_auc": 8 / 9, "tp": 2, "fp": 1, "youden_threshold": 0.3, "brier": ...},
    ),
    "medians set no direction": (scored([0, 0, 0, 1, 1, 1], [0.1, 0.5, 0.6, 0.4, 0.45, 0.9]), {}, {"roc_auc": 5 / 9}),
    "three PR areas with ties": (
        scored([1, 0, 1, 1, 0, 0, 1, 0], [0.9, 0.9, 0.6, 0.6, 0.6, 0.4, 0.2, 0.1]),
        {},
        {"average_precision": 0.5678571429, "pr_auc": 0.5418152828, "pr_auc_trapezoid": 0.5964285714},
    ),
    "a constant score": (
        scored([1, 0, 0, 0, 0], [0.2] * 5),
        {},
        {"roc_auc": 0.5, "average_precision": 0.2, "pr_auc": 0.2, "f1": 0, "brier": 0.16, "brier_baseline": 0.16}
        | {"precision": None, "mcc": None, "calibration_slope": None, "calibration_intercept": 0},
    ),
    "adjacent doubles do not tie": (scored([0, 1], [0.3, 0.30000000000000004]), {}, {"roc_auc": 1}),
    "a margin is no probability": (
        scored([0, 0, 1, 1], [-2.5, 0.7, 0.2, 3.1]),
        {},
        {"roc_auc": 0.75, "brier": ..., "log_loss": ..., "ece": ..., "tp": ...},
    ),
    "certain and wrong": (scored([1, 1, 0], [0, 0.8, 0.1]), {}, {"log_loss": 12.1240524854, "clipped_cases": 1}),
    "bins close on the right": (scored([0, 1, 1, 0], [0.2, 0.5, 0.7, 1.0]), {"bins": 2}, {"ece": 0.25}),
    "one class": (
        scored([0, 0, 0], [0.2, 0.6, 0.1]),
        {},
        {"specificity": 2 / 3, "brier": 0.41 / 3, "roc_auc": None, "sensitivity": None},
    ),
    "the threshold wins over the file's labels": (
        SIX | {"y_pred": [1, 1, 1, 1, 1, 0]},
        {"threshold": 0.85},
        {"alerts": 1},
    ),
    "the file's labels win over one half": (
        SIX | {"y_pred": [1, 1, 1, 1, 1, 0]},
        {},
        {"alerts": 5, "net_benefit": ...},
    ),
    "base rate": (
        BASE_RATE,
        {"count": "n", "threshold": 0.55},
        {"roc_auc": 0.9708080808, "average_precision": 0.4467099567, "pr_auc": 0.5034836744, "tp": 9, "fp": 90},
    ),
    "a budget": (
        BASE_RATE,
        {"count": "n", "budget": 30, "min_recall": 0.75, "prevalence": [0.001, 0.1]},
        {"selected_threshold": 0.75, "alerts": 28, "false_positive_allowance": 22, "precision": 2 / 7}
        | {("precision_at_prevalence", 0.001): 0.0381282496, ("precision_at_prevalence", 0.1): 22 / 27},
    ),
    "a budget as a share": (BASE_RATE, {"count": "n", "budget": "2.8%"}, {"selected_threshold": 0.75}),
    "nothing fits": (
        BASE_RATE,
        {"count": "n", "budget": 25, "min_recall": 0.8},
        {"selected_threshold": None, "best_recall_within_budget": 0.4, "budget_for_recall": 28, "tp": ...},
    ),
    "least cost": (
        BASE_RATE,
        {"count": "n", "cost_fp": 1, "cost_fn": 100},
        {"selected_threshold": 0.55, "expected_cost": 0.19},
    ),
    "a floor on precision": (BASE_RATE, {"count": "n", "min_precision": 0.25}, {"selected_threshold": 0.75}),
    "a floor on specificity": (BASE_RATE, {"count": "n", "min_specificity": 0.9}, {"selected_threshold": 0.55}),
    "a threshold chosen elsewhere": (SIX, {"min_recall": 1, "select_on": MIXED}, {"selected_threshold": 0.35, "tp": 2}),
    "billions of cases": (
        predicted([1, 0, 0, 1], [1, 0, 1, 0], n=[5e9, 5e9, 1e9, 1e9]),
        {"count": "n"},
        {"mcc": 2 / 3, "kappa": 2 / 3, "tp": 5e9},
    ),
    "weighted Brier": (scored([1, 0, 1], [0.9, 0.4, 0.3], w=[1, 2, 5]), {"weight": "w"}, {"brier": 0.3475}),
    "zero weight": (
        scored([1, 1, 0, 0], [0.9, 0.8, 0.1, 1], w=[0, 1, 1, 0]),
        {"weight": "w"},
        {"pr_auc_trapezoid": 1, "log_loss": 0.1642520335},
    ),
    "RROC": (
        predicted([10, 20, 30, 40], [12, 18, 29, 42]),
        {"task": "regression", "tolerance": 1, "cost_over": 3, "cost_under": 1},
        {"rroc_over": 4, "rroc_under": -3, "rroc_area": 25.5, "mae": 1.75, "mse": 3.25, "medae": 2, "bias": 0.25}
        | {("rec", 1): 0.25, "best_shift": -2, "asymmetric_cost": 3.75, "mae_baseline": 10, "mse_baseline": 125},
    ),
    "R² is no correlation": (predicted([1, 2, 3, 4], [3, 5, 7, 9]), {"task": "regression"}, {"r2": -9.8, "medae": 3.5}),
    "a correlation": (
        predicted([1, 2, 3], [1, 3, 2]),
        {"task": "regression", "also": "squared_correlation"},
        {"squared_correlation": 0.25},
    ),
    "a constant truth": (predicted([0.1] * 3, [0.1, 0.2, 0.3]), {"task": "regression"}, {"mae": 0.1, "r2": None}),
    "a truth of zero": (predicted([10, 20, 0], [30, 10, 0]), {"task": "regression"}, {"smape": 500 / 9, "mape": None}),
    "percentages and logs": (predicted([1, 2], [-0.5, 2]), {"task": "regression"}, {"rmsle": 0.9802581435, "mape": 75}),
    "a quantile and an interval": (
        {"y": [10, 20, 30], "q90": [8, 25, 45], "lo": [6, 22, 22], "hi": [10, 30, 38]},
        {"truth": "y", "quantile": {0.9: "q90"}, "interval": {0.8: ("lo", "hi")}},
        {("pinball", 0.9): 19 / 15, ("quantile_coverage", 0.9): 2 / 3, ("interval_coverage", 0.8): 2 / 3}
        | {("interval_width", 0.8): 28 / 3, ("interval_score", 0.8): 16, "rmse": ...},
    ),
    "crossing quantiles stay crossed": (
        {"y": [1.5, 2.5], "low": [1.0, 3.0], "high": [2.0, 2.0]},
        {"truth": "y", "quantile": {0.1: "low", 0.9: "high"}, "interval": {0.8: ("low", "high")}},
        {
            "crossing_quantiles": 1,
            ("reversed_bounds", 0.8): 1,
            ("interval_coverage", 0.8): 0.5,
            ("interval_width", 0.8): 0,
        },
    ),
    "three classes": (
        predicted("aaaabbcc", "aaabbcca"),
        {},
        {
            "balanced_accuracy": 7 / 12,
            "accuracy": 5 / 8,
            "f1_micro": 5 / 8,
            ("sensitivity", "a"): 0.75,
            "mcc": 0.4,
            "kappa": 0.4,
        },
    ),
    "a class never predicted": (
        predicted("aaabbc", "aabbba"),
        {},
        {"f1_macro": 22 / 45, ("f1", "c"): 0, ("precision", "c"): None, "precision_macro": None},
    ),
    "probability columns go by name": (
        THREE,
        {},
        {"log_loss": 0.9074166461, "brier": 0.5566666667, "roc_auc_hand_till": 53 / 72}
        | {"roc_auc_macro": 0.7240740741, "roc_auc_weighted": 0.7277777778},
    ),
    "the calibration of three classes": (
        THREE,
        {"also": "class_oe_ratio,overconfidence"},
        {("class_oe_ratio", "a"): 3 / 2.3, ("class_oe_ratio", "c"): 1 / 1.4, "overconfidence": (2.9 - 3) / 6},
    ),
    "levels keep their order": (
        predicted(["low", "low", "mid", "mid", "high", "high"], ["low", "mid", "mid", "high", "high", "mid"]),
        {"levels": "low,mid,high"},
        {"kappa_linear": 0.4, "kappa_quadratic": 4 / 7},
    ),
    "absent levels keep their distance": (
        predicted([1, 1, 2, 2, 5, 5], [1, 2, 2, 5, 5, 2]),
        {"levels": "1,2,3,4,5"},
        {"kappa_quadratic": 40 / 97, "f1_macro": (2 / 3 + 2 / 5 + 1 / 2) / 3},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_known_values(name):
    table, options, expected = CASES[name]
    evaluation = evaluate(table, **options)
    for key, wanted in expected.items():
        id, at = key if isinstance(key, tuple) else (key, None)
        if wanted is ...:
            assert id not in {row.id for row in evaluation.result.measures}
        elif wanted is None:
            assert math.isnan(evaluation.value(id, at=at))
            assert evaluation.row(id, at=at).reason
        else:
            assert evaluation.value(id, at=at) == approx(wanted, abs=1e-9), key


def bounds(row):
    return row.low, row.high


def test_delong_and_wilson_bounds():
    evaluation = evaluate(MIXED, auc_interval="delong")
    assert bounds(evaluation.row("roc_auc")) == approx((0.5809102613, 1))
    assert bounds(evaluation.row("sensitivity")) == approx((0.2076596008, 0.9385080553))
    assert bounds(evaluate(BASE_RATE, count="n", auc_interval="delong").row("roc_auc")) == approx((0.9336777303, 1))


def test_a_perfect_ranking_of_few_cases_is_not_certain():
    evaluation = evaluate(scored([0] * 50 + [1] * 3, np.linspace(0, 1, 53)))
    assert evaluation["roc_auc"] == evaluation["average_precision"] == evaluation["ks"] == 1
    assert all(evaluation.row(id).low < 0.8 for id in ("roc_auc", "average_precision", "ks"))


def test_paired_difference():
    a, b = [0.1, 0.3, 0.35, 0.6, 0.7, 0.9, 0.2, 0.8], [0.2, 0.7, 0.1, 0.4, 0.8, 0.5, 0.6, 0.9]
    evaluation = evaluate(truth=[0, 0, 1, 0, 1, 1, 0, 1], score={"a": a, "b": b})
    pair = evaluation.row("roc_auc", model="b", versus="a")
    assert (evaluation.value("roc_auc", model="a"), pair.value) == (15 / 16, -5 / 16)
    assert pair.p_value == approx(0.1600573462)


def test_a_group_with_one_class():
    evaluation = evaluate(scored([1, 0, 1, 0, 0], [0.9, 0.2, 0.1, 0.3, 0.6], site=list("nnnss")), by="site")
    assert evaluation.value("roc_auc", group="site=n") == evaluation.value("specificity", group="site=s") == 0.5
    assert evaluation.row("roc_auc", group="site=s").reason == "Only one class is observed."


def test_an_undefined_average_names_the_class():
    assert "“c”" in evaluate(predicted("aaabbc", "aabbba")).row("precision_macro").reason


def test_the_intercept_of_certain_predictions():
    """At 0 and 1 the likelihood is flat to sixteen digits; with one error each way, the tails still balance."""
    evaluation = evaluate(scored([1] * 8 + [0, 0, 0, 1], [1.0] * 9 + [0.0] * 3))
    assert evaluation["calibration_intercept"] == approx(math.log(9 / 3) / 2, abs=1e-6)


@pytest.mark.parametrize("weight", [-2, math.inf, math.nan])
def test_bad_weights_are_refused(weight):
    with pytest.raises(InputError, match="peso"):
        evaluate(scored([1, 0], [0.9, 0.4], peso=[1, weight]), weight="peso")
