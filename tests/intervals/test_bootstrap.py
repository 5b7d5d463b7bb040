from dataclasses import replace

import numpy as np
import pytest
from inputs import random_case, result_of
from pytest import approx
from scipy.special import expit
from sklearn.metrics import average_precision_score

from reportgen import evaluate
from reportgen.measures import MEASURES


def binary(rng, rows, prevalence=0.2):
    truth = rng.random(rows) < prevalence
    return truth, expit(rng.normal(size=rows) + 1.5 * truth - 2)


def numbers(row):
    return np.array([row.low, row.high, row.p_value, row.undefined_replicates], float)


def width(row):
    return row.high - row.low


@pytest.mark.parametrize("rows", [400, 12_000])
def test_the_textbook_bootstrap_matches_resampling_rows_one_by_one(rows):
    rng = np.random.default_rng(2)
    truth, score = binary(rng, rows)
    plain = [average_precision_score(truth[it], score[it]) for it in rng.integers(rows, size=(600, rows))]
    evaluation = evaluate(truth=truth, score=score, measures=["average_precision"], textbook_intervals=True)
    row = evaluation.row("average_precision")
    assert (row.low, row.high) == approx(tuple(np.quantile(plain, [0.025, 0.975])), abs=0.1 * width(row))


@pytest.mark.parametrize("seed", range(40))
def test_a_replicate_is_exactly_the_measure_on_the_rows_as_drawn(monkeypatch, seed):
    """Replicates come from one formula over a block of them. One at a time, they take the ordinary path instead."""
    predictions, options = random_case(seed)
    predictions = replace(predictions, groupings=()).take(slice(0, 80))
    options |= {"replicates": 100, "confidence": 0.8}
    at_once = result_of(predictions, options, series=False).measures
    for id in {row.id for row in at_once if row.method == "percentile"} - {"ks", "ece"}:
        monkeypatch.setitem(MEASURES, id, replace(MEASURES[id], one_at_a_time=True))
    singly = result_of(predictions, options, series=False).measures
    for a, b in zip(at_once, singly, strict=True):
        assert numbers(a) == approx(numbers(b), rel=1e-9, abs=1e-9, nan_ok=True), a


@pytest.mark.parametrize(("rows", "clusters"), [(20_000, None), (120_000, None), (600, 60), (30_000, 900)])
def test_row_order_and_the_names_of_clusters_move_no_bound(rows, clusters):
    rng = np.random.default_rng(7)
    truth, score = binary(rng, rows)
    table = {"y_true": truth, "a": score, "b": score.round(2), "site": rng.integers(clusters or 1, size=rows)}
    order = rng.permutation(rows)
    shuffled = {name: column[order] for name, column in table.items()} | {"site": 999 - table["site"][order]}
    options = {"score": ["a", "b"], "cluster": clusters and "site", "measures": "average_precision,mcc,ks,ece"}
    for a, b in zip(*(evaluate(it, **options).result.measures for it in (table, shuffled)), strict=True):
        assert numbers(a) == approx(numbers(b), abs=1e-9, nan_ok=True)


@pytest.mark.parametrize("distinct", [30_000, 200_000])
def test_counts_and_the_scale_of_weights_move_no_bound_of_a_large_file(distinct):
    rng = np.random.default_rng(8)
    truth, score = binary(rng, distinct)
    counted = {"y_true": truth, "y_score": score, "w": rng.lognormal(size=distinct), "n": rng.integers(1, 5, distinct)}
    counted["n"][:3] = 200_000
    rows = rng.permutation(np.repeat(np.arange(distinct), counted["n"]))
    repeated = {"y_true": truth[rows], "y_score": score[rows], "w": 8 * counted["w"][rows]}
    options = {"weight": "w", "measures": "average_precision,mcc,ks"}
    ours, theirs = evaluate(counted, count="n", **options).result, evaluate(repeated, **options).result
    for a, b in zip(ours.measures, theirs.measures, strict=True):
        assert width(a) > 0
        assert numbers(a) == approx(numbers(b), abs=1e-9, nan_ok=True)


def test_thinning_many_rows_keeps_the_sampling_spread():
    rng = np.random.default_rng(3)
    spread = np.std([average_precision_score(*binary(rng, 3000)) for _ in range(300)]) / np.sqrt(100)
    truth, score = binary(rng, 300_000)
    row = evaluate(truth=truth, score=score, measures=["average_precision"]).row("average_precision")
    assert width(row) == approx(2 * 1.96 * spread, rel=0.2)


@pytest.mark.parametrize(("clusters", "prevalence"), [(100, 0.2), (100, 0.06), (1500, 0.2)])
def test_copies_within_a_cluster_add_no_certainty(clusters, prevalence):
    truth, score = binary(np.random.default_rng(4), clusters, prevalence)
    once = evaluate(truth=truth, score=score, threshold=0.2)
    copies = {"truth": np.tile(truth, 9), "score": np.tile(score, 9), "threshold": 0.2}
    clustered, naive = evaluate(**copies, cluster=np.tile(np.arange(clusters), 9)), evaluate(**copies)
    for id in ("accuracy", "brier", "roc_auc", "mcc", "average_precision"):
        assert width(clustered.row(id)) == approx(width(once.row(id)), rel=0.2)
        assert width(naive.row(id)) < 0.5 * width(once.row(id))


def test_undefined_replicates_are_counted():
    row = evaluate(truth=[1, 1] + [0] * 30, score=np.linspace(0.9, 0.1, 32), textbook_intervals=True).row("ks")
    assert row.undefined_replicates == approx(999 * (30 / 32) ** 32, abs=35)


def test_the_seed_fixes_an_interval_whatever_else_is_asked():
    truth, score = binary(np.random.default_rng(5), 900)
    rows = [evaluate(truth=truth, score=score, **it).row("mcc") for it in ({}, {"measures": ["mcc"]}, {"seed": 2})]
    assert rows[0].low == rows[1].low != rows[2].low


def test_a_lower_level_gives_narrower_intervals():
    truth, score = binary(np.random.default_rng(6), 900)
    wide, narrow = (evaluate(truth=truth, score=score, confidence=it).result.measures for it in (0.99, 0.8))
    assert all(width(a) > width(b) for a, b in zip(wide, narrow, strict=True) if a.method)


def test_no_error_in_a_few_rows_is_no_certainty():
    assert evaluate(truth=[1, 2, 3] * 4, predicted=[1, 2, 3] * 4, task="ordinal").row("kappa_quadratic").low < 0.85
    values = {"truth": np.arange(20) + 0.5, "predicted": np.arange(20) + 0.6, "tolerance": 1}
    clustered = evaluate(**values, cluster=np.arange(20) // 2)
    assert clustered.row("rec", at=1).low == approx(10 / (10 + 1.959964**2))  # ten clusters, all hits


def test_a_clearly_negative_skill_stays_negative():
    assert evaluate(truth=[1, 0, 0], score=[0.8, 0.8, 0.2], count=[10, 50, 940]).row("brier_skill").high < 0


def test_rows_simulated_from_our_own_seed_get_an_ordinary_interval():
    truth, score = binary(np.random.default_rng(1), 150_000, prevalence=0.02)
    rows = [evaluate(truth=truth, score=score, threshold=0.2, measures="mcc,f_beta", seed=it) for it in (1, 2, 3)]
    for first, *others in zip(*(it.result.measures for it in rows), strict=True):
        assert width(first) == approx(np.mean([width(it) for it in others]), rel=0.15)
