"""The findings on counts and costs."""

import tomllib

import numpy as np
import pytest
from simulated_models import claims

from reportgen import evaluate
from reportgen.resources import resource_folder


def judged(keywords, family="tweedie:1.5", **options):
    return evaluate(**keywords, family=family, **options)


def off_in_a_group(factor):
    rows = claims(rows=40_000)
    is_off = np.arange(40_000) % 4 == 0
    return judged(rows | {"predicted": rows["predicted"] * np.where(is_off, factor, 1), "by": is_off})


def barely_informed():
    return judged(claims(predict=lambda mean: mean.mean() * (mean / mean.mean()) ** 0.5, rows=150))


TRIGGERS = {
    ("no_deviance", "warning"): lambda: judged(claims(), "gamma"),
    ("worse_than_one_rate", "warning"): lambda: judged(claims(predict=lambda mean: mean / 10)),
    ("gini_reversed", "warning"): lambda: judged(claims(rows=9000, predict=lambda mean: 4e4 / mean)),
    ("group_ratio_low", "warning"): lambda: off_in_a_group(2),
    ("group_ratio_high", "warning"): lambda: off_in_a_group(0.5),
    ("no_better_than_one_rate", "fact"): lambda: judged(claims(predict=lambda mean: np.full(len(mean), 240))),
    ("gini_like_chance", "fact"): barely_informed,
    ("not_clearly_above_one_rate", "fact"): barely_informed,
    ("less_deviance", "fact"): lambda: judged(claims(rows=9000)),
    ("observed_total", "fact"): lambda: judged(claims()),
    ("top_of_the_cases", "fact"): lambda: judged(claims()),
    ("top_of_the_exposure", "fact"): lambda: judged(claims(), exposure=np.ones(3000)),
}


def test_every_finding_has_a_trigger():
    texts = tomllib.loads((resource_folder("templates") / "texts" / "en" / "amounts.toml").read_text("utf-8"))
    assert set(texts["finding"]) == {kind for kind, _ in TRIGGERS}


@pytest.mark.parametrize(("kind", "level"), TRIGGERS)
def test_a_trigger_gets_its_finding(kind, level):
    findings = TRIGGERS[kind, level]().findings
    assert (kind, level) in [(it.kind, it.level) for it in findings]
    assert not [it.text for it in findings if "events" in it.text or "off by" in it.text]


def test_the_true_means_get_no_warning():
    assert {it.level for it in judged(claims(rows=9000), by=np.arange(9000) % 3).findings} == {"fact"}


@pytest.mark.parametrize(("family", "most"), [("tweedie:1.5", 3), (None, 6)])
def test_a_fifth_that_lacks_large_claims_is_seldom_blamed(family, most):
    def blamed(seed):
        rng = np.random.default_rng(seed)
        rate = rng.lognormal(-2.4, 0.6, 3000)
        cost = rng.poisson(rate) * rng.lognormal(-1.125, 1.5, 3000)
        findings = evaluate(truth=cost, predicted=rate, family=family, intervals=False).findings
        return ("warning", "range") in [(it.level, it.topic) for it in findings]

    assert sum(map(blamed, range(60))) <= most


def test_a_range_that_is_really_too_high_is_still_found():
    rows = claims(rows=20_000, predict=lambda mean: np.where(mean > np.quantile(mean, 0.8), 1.6 * mean, mean))
    assert "range_overestimates" in [it.kind for it in judged(rows).findings]


def test_a_clear_order_is_not_called_no_better_than_the_mean():
    rows = claims(rows=1500)
    assert "not_clearly_above_mean" in [it.kind for it in evaluate(**rows).findings]
    assert "not_clearly_above_mean" not in [it.kind for it in evaluate(**rows, preset="insurance").findings]


def test_a_gross_excess_is_found_from_a_handful_of_claims():
    counts = np.where(np.arange(1000) % 250 == 0, 1.0, 0.0)
    findings = evaluate(truth=counts, predicted=np.linspace(0.03, 0.05, 1000), task="regression").findings
    assert "overestimates_amount" in [it.kind for it in findings]
