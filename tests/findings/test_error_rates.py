"""Quick seeded versions of the promise: warnings on at most 10% of sound models, and on 80% or more of faulty ones."""

import numpy as np
import pytest
from simulated_models import age_bands, claims, classes, in_groups, prices, risks, values

from reportgen import evaluate


def very_skewed_costs(seed):
    rng = np.random.default_rng(seed)
    rate = rng.lognormal(-2.4, 0.6, 3000)
    return {"truth": rng.poisson(rate) * rng.lognormal(-1.125, 1.5, 3000), "predicted": rate}


def skewed_errors(seed):
    rng = np.random.default_rng(seed)
    signal = rng.normal(0, 3, 150)
    return {"truth": signal + rng.exponential(2, 150) - 2, "predicted": signal}


def with_shared_errors(seed):
    rows, cluster = values(seed, 800), np.arange(800) % 40
    shared = np.random.default_rng([seed, 1]).normal(0, 2, 40)
    return rows | {"truth": rows["truth"] + shared[cluster], "cluster": cluster}


def with_wild_weights(seed):
    return prices(seed, 800) | {"weight": np.random.default_rng([seed, 1]).lognormal(0, 1.5, 800)}


def ever_more_skewed(seed):
    """Inverse Gaussian amounts, whose smallest fifth is predicted 20% too high."""
    rng = np.random.default_rng(seed)
    mean = rng.lognormal(0, 0.5, 580)
    return {"truth": rng.wald(mean, 3) / np.where(mean < np.quantile(mean, 0.2), 1.2, 1), "predicted": mean}


def off_between(seed, low, high):
    rows = values(seed, 5000)
    is_inside = (low < rows["predicted"]) & (rows["predicted"] < high)
    return rows | {"truth": rows["truth"] - 0.5 * is_inside}


def classes_at_two_sites(seed, **second):
    return in_groups(classes(2 * seed, 600, (0, -1, -2), 1.2), classes(2 * seed + 1, 400, (-1, 0, 0), 1.2, **second))


SOUND = {
    "very skewed costs": very_skewed_costs,
    "skewed errors": skewed_errors,
    "errors shared in clusters": with_shared_errors,
    "wild weights": with_wild_weights,
    "classes at two sites": classes_at_two_sites,
    "risks": lambda seed: risks(seed, 1000, 1, -2.6),
    "age bands": lambda seed: age_bands(seed, 500),
    "a rare class": lambda seed: classes(seed, 500, (0, -1, -2), 1.2),
    "claims": claims,
    "prices in groups": lambda seed: prices(seed, 600) | {"by": np.arange(600) % 3},
    "values": lambda seed: values(seed, 300),
}


def at_two_sites(seed, first, second):
    return in_groups(risks(2 * seed, 700, **first), risks(2 * seed + 1, 700, **second))


FAULTY = {
    ("bias", None): lambda seed: claims(seed, predict=lambda mean: mean / 2),
    ("range", None): lambda seed: prices(seed, 2000, predict=lambda mean: np.minimum(mean, 350)),
    ("range", None, "too spread out"): lambda seed: values(seed, 300, 1.25, lambda signal: 1.22 * signal),
    ("range", None, "bent"): lambda seed: values(seed, 300, 1.0, lambda signal: signal + 0.19 * (signal**2 - 1)),
    ("range", None, "only the top"): lambda seed: values(seed, 300, 1.25, lambda signal: signal + 0.6 * (signal > 1)),
    ("range", None, "the top twentieth"): lambda seed: off_between(seed, 4.9, np.inf),
    ("range", None, "a twentieth in the middle"): lambda seed: off_between(seed, 0, 0.4),
    ("range", None, "ever more skewed"): ever_more_skewed,
    ("group", "by=1", "too sure"): lambda seed: classes_at_two_sites(seed, distort=lambda x: 1.7 * x),
    ("group", "by=1", "one class"): lambda seed: classes_at_two_sites(seed, distort=lambda x: x + np.eye(3)[1] * 0.7),
    ("calibration", None): lambda seed: risks(seed, 1000, 1, -1.5, lambda x: x - 0.4),
    ("group", "by=0"): lambda seed: at_two_sites(seed, {"spread": 0.85, "shift": -1.5}, {"spread": 1.55, "shift": -2}),
    ("group", "by=1"): lambda seed: age_bands(seed, distort=lambda x: x - 0.55),
}


def warnings(keywords):
    return {(it.topic, it.group) for it in evaluate(**keywords, replicates=100).findings if it.level == "warning"}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_model_seldom_gets_any_warning(name):
    assert sum(bool(warnings(SOUND[name](seed))) for seed in range(80)) <= 8


@pytest.mark.parametrize("fault", FAULTY, ids=str)
def test_a_planted_fault_is_mostly_found(fault):
    assert sum(fault[:2] in warnings(FAULTY[fault](seed)) for seed in range(30)) >= 24


A_LITTLE_OFF_EVERYWHERE = {
    "by a shift": lambda seed: values(seed, predict=lambda signal: signal + 0.15),
    "by a factor": lambda seed: prices(seed, 4000, predict=lambda mean: 1.07 * mean),
    "in the log odds": lambda seed: risks(seed, 12_000, 1, -1, lambda x: x - 0.1),
}


@pytest.mark.parametrize("name", A_LITTLE_OFF_EVERYWHERE)
def test_a_range_is_seldom_blamed_for_a_small_bias_that_all_share(name):
    def blames_a_range(seed):
        findings = evaluate(**A_LITTLE_OFF_EVERYWHERE[name](seed), replicates=100).findings
        return any(it.kind.startswith("range_") for it in findings)

    assert sum(map(blames_a_range, range(40))) <= 6
