import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, ndtri
from sklearn.metrics import average_precision_score, r2_score

from reportgen import evaluate


def binary(rng, rows, prevalence=0.2):
    truth = rng.random(rows) < prevalence
    return truth, expit(rng.normal(size=rows) + 1.5 * truth - 2)


def width(row):
    return row.high - row.low


def test_the_default_auc_interval_holds_where_delong_fails():
    rng = np.random.default_rng(1)
    truth, covered = np.arange(500) < 10, {"score": 0, "delong": 0}
    for _ in range(300):
        score = rng.normal(size=500) + np.sqrt(2) * ndtri(0.97) * truth
        for method in covered:
            row = evaluate(truth=truth, score=score, measures=["roc_auc"], auc_interval=method).row("roc_auc")
            covered[method] += (row.low <= 0.97 <= row.high) / 300
    assert covered["score"] > 0.93
    assert covered["delong"] < 0.85


@pytest.mark.parametrize("rows", [400, 4000])
def test_the_bootstrap_matches_resampling_rows_one_by_one(rows):
    rng = np.random.default_rng(2)
    truth = rng.normal(size=rows)
    point = truth + rng.normal(size=rows)
    plain = [r2_score(truth[drawn], point[drawn]) for drawn in rng.integers(rows, size=(1000, rows))]
    row = evaluate(truth=truth, predicted=point, measures=["r2"]).row("r2")
    assert (row.low, row.high) == approx(tuple(np.quantile(plain, [0.025, 0.975])), abs=0.1 * width(row))


def test_thinning_many_rows_keeps_the_sampling_spread():
    rng = np.random.default_rng(3)
    spread = np.std([average_precision_score(*binary(rng, 3000)) for _ in range(300)]) / np.sqrt(100)
    truth, score = binary(rng, 300_000)
    row = evaluate(truth=truth, score=score, measures=["average_precision"]).row("average_precision")
    assert width(row) == approx(2 * 1.96 * spread, rel=0.2)


@pytest.mark.parametrize("clusters", [100, 1500])
def test_copies_within_a_cluster_add_no_certainty(clusters):
    truth, score = binary(np.random.default_rng(4), clusters)
    once = evaluate(truth=truth, score=score)
    copies = {"truth": np.tile(truth, 9), "score": np.tile(score, 9)}
    clustered, naive = evaluate(**copies, cluster=np.tile(np.arange(clusters), 9)), evaluate(**copies)
    assert {row.method for row in clustered.result.measures} == {"cluster_bootstrap"}
    for id in ("accuracy", "brier", "roc_auc"):
        assert width(clustered.row(id)) == approx(width(once.row(id)), rel=0.25)
        assert width(naive.row(id)) == approx(width(once.row(id)) / 3, rel=0.25)


def test_undefined_replicates_are_counted():
    row = evaluate(truth=[1, 1] + [0] * 30, score=np.linspace(0.9, 0.1, 32)).row("brier_skill")
    assert row.undefined_replicates == approx(1000 * (30 / 32) ** 32, abs=35)


def test_the_seed_fixes_an_interval_whatever_else_is_asked():
    truth, score = binary(np.random.default_rng(5), 900)
    rows = [evaluate(truth=truth, score=score, **it).row("mcc") for it in ({}, {"measures": ["mcc"]}, {"seed": 2})]
    assert rows[0].low == rows[1].low != rows[2].low


def test_a_lower_level_gives_narrower_intervals():
    truth, score = binary(np.random.default_rng(6), 900)
    wide, narrow = (evaluate(truth=truth, score=score, confidence=it).result.measures for it in (0.99, 0.8))
    assert all(width(a) > width(b) for a, b in zip(wide, narrow, strict=True))


def test_a_threshold_stays_uncertain_on_many_rows():
    true = 1.5 - ndtri(0.8)
    for seed in range(8):
        rng = np.random.default_rng(seed)
        truth = rng.random(300_000) < 0.5
        score = rng.normal(size=300_000) + 1.5 * truth
        evaluation = evaluate(truth=truth, score=score, min_recall=0.8, measures="selected_threshold,youden_threshold")
        chosen, youden = evaluation.row("selected_threshold"), evaluation.row("youden_threshold")
        assert true - 0.15 < chosen.low < true < chosen.high < true + 0.15
        assert youden.low < 0.75 < youden.high


def test_averages_over_many_small_classes_allow_for_their_bias():
    covered = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        truth = np.arange(2000) % 100
        predicted = np.where(rng.random(2000) < 0.7, truth, (truth + rng.integers(1, 100, 2000)) % 100)
        rows = evaluate(truth=truth, predicted=predicted, task="multiclass", measures="f1_macro,precision_weighted")
        covered += sum(row.low < 0.7 < row.high for row in rows.result.measures)
    assert covered >= 18


def test_no_error_in_a_few_rows_is_no_certainty():
    assert evaluate(truth=[1, 2, 3] * 4, predicted=[1, 2, 3] * 4, task="ordinal").row("kappa_quadratic").low < 0.85
    values = {"truth": np.arange(20) + 0.5, "predicted": np.arange(20) + 0.6, "tolerance": 1}
    clustered = evaluate(**values, cluster=np.arange(20) // 2)
    assert clustered.row("rec", at=1).low == approx(evaluate(**values).row("rec", at=1).low)
    assert evaluate(truth=[1.5, 2.5], predicted=[1.6, 2.1]).row("r2").low < 0


def test_a_clearly_negative_skill_stays_negative():
    assert evaluate(truth=[1, 0, 0], score=[0.8, 0.8, 0.2], count=[10, 50, 940]).row("brier_skill").high < 0


def test_rows_simulated_from_our_own_seed_get_an_ordinary_interval():
    truth, score = binary(np.random.default_rng(1), 150_000, prevalence=0.02)
    rows = [evaluate(truth=truth, score=score, threshold=0.2, measures="mcc,f_beta", seed=it) for it in (1, 2, 3)]
    for first, *others in zip(*(it.result.measures for it in rows), strict=True):
        assert width(first) == approx(np.mean([width(it) for it in others]), rel=0.15)
