"""How often each interval holds the true value. Usage: python benchmarks/interval_coverage.py [RUNS] [SCENARIO ...]

The true value is the measure on four million rows of the same generator. Runs in which a value is undefined, or has
no interval, are left out of its coverage.
"""

import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from scipy.special import expit, logit, ndtri, softmax
from threadpoolctl import threadpool_limits

from reportgen.engine import compute
from reportgen.measures import MEASURES
from reportgen.options import parse_options
from reportgen.predictions import Model, Predictions, Reading

POPULATION = 4_000_000
BINARY = {"max_fpr": 0.2, "prevalence": 0.1, "cost_fp": 1, "cost_fn": 5, "budget": "20%"}


def binary(generator, rows, prevalence, auc=0.85, weighted=False, cluster_size=None):
    """A calibrated model, and a miscalibrated one whose positives spread more than its negatives."""
    truth = generator.random(rows) < prevalence
    gap = np.sqrt(2) * ndtri(auc)
    noise, cluster = generator.normal(size=rows), None
    if cluster_size:
        cluster = np.arange(rows) // cluster_size
        noise = np.sqrt(0.7) * noise + np.sqrt(0.3) * generator.normal(size=rows)[cluster]
    first = gap * (noise + gap * truth) - gap**2 / 2 + logit(prevalence)
    second = 0.8 * first + generator.normal(size=rows) * (1 + truth) - 0.3
    models = (Model("a", expit(first), is_probability=True), Model("b", expit(second), is_probability=True))
    weight = generator.lognormal(0, 0.5, rows) if weighted else None
    predictions = Predictions("binary", truth.astype(np.int8), ("0", "1"), models, weight, cluster=cluster)
    return predictions, BINARY | {"threshold": max(prevalence, 0.1)}


def ordinal(generator, rows, shares):
    truth = generator.choice(len(shares), rows, p=shares).astype(np.int8)
    evidence = 1.5 * (generator.normal(size=(rows, len(shares))) + 1.5 * np.eye(len(shares))[truth]) + np.log(shares)
    second = evidence + generator.normal(size=evidence.shape)
    models = tuple(
        Model(name, class_scores=tuple(softmax(it, axis=1).T.copy()), is_probability=True)
        for name, it in (("a", evidence), ("b", second))
    )
    return Predictions("ordinal", truth, tuple("wxyz"), models), {}


def regression(generator, rows, skewed=False):
    signal = 20 + 3 * generator.normal(size=rows)
    truth = signal + (2 * generator.gamma(2, 0.7, rows) - 2.5 if skewed else 2 * generator.normal(size=rows))
    models = tuple(
        Model(name, point=it, quantiles={0.1: it - 2.5, 0.9: it + 2.5}, intervals={0.8: (it - 2.5, 1.13 * it)})
        for name, it in (("a", signal), ("b", signal + generator.normal(size=rows)))
    )
    return Predictions("regression", truth, (), models), {"tolerance": 1, "cost_over": 1, "cost_under": 3}


SCENARIOS = {
    "200 balanced": (200, partial(binary, prevalence=0.5)),
    "200 at 2%": (200, partial(binary, prevalence=0.02)),
    "5,000 balanced": (5000, partial(binary, prevalence=0.5)),
    "5,000 at 2%": (5000, partial(binary, prevalence=0.02)),
    "10 positives, AUC 0.97": (1000, partial(binary, prevalence=0.01, auc=0.97)),
    "weighted 1,000": (1000, partial(binary, prevalence=0.2, weighted=True)),
    "40 clusters": (1000, partial(binary, prevalence=0.2, cluster_size=25)),
    "150,000 at 2%": (150_000, partial(binary, prevalence=0.02)),
    "200 in 4 classes": (200, partial(ordinal, shares=[0.25] * 4)),
    "200, a class at 2%": (200, partial(ordinal, shares=[0.5, 0.3, 0.18, 0.02])),
    "5,000, a class at 2%": (5000, partial(ordinal, shares=[0.5, 0.3, 0.18, 0.02])),
    "200 values": (200, regression),
    "200 skewed values": (200, partial(regression, skewed=True)),
    "5,000 skewed values": (5000, partial(regression, skewed=True)),
}


def rows_of(name, seed, size, **more):
    predictions, options = SCENARIOS[name][1](np.random.default_rng(seed), size)
    reading = Reading(predictions, (), {})
    result = compute(reading, parse_options(options | {"seed": seed} | more), with_series=False)
    return result.cases, {(row.id, row.at, row.model, row.versus): row for row in result.measures}


def coverage(name, runs):
    """By measure, method and whether it is a paired difference: hits and tries, over both models and all classes."""
    threadpool_limits(1)
    size = SCENARIOS[name][0]
    population = POPULATION * (10 if size > 100_000 else 1)
    everyone, truths = rows_of(name, 0, population, intervals=False)
    tally = defaultdict(lambda: defaultdict(lambda: np.zeros(2)))
    for seed in range(1, runs + 1):
        cases, rows = rows_of(name, seed, size)
        for key, row in rows.items():
            # Totals grow with the rows.
            power = 2 if row.id == "rroc_area" else row.id.startswith("rroc") or MEASURES[row.id].unit == "cases"
            true = truths[key].value * (cases / everyone) ** power
            if row.low is not None and row.high is not None:
                tally[row.id, row.method, row.versus is not None][key] += (row.low <= true <= row.high, 1)
    return {key: [hits / tries for hits, tries in found.values()] for key, found in tally.items()}


def main():
    runs = int(sys.argv[1]) if sys.argv[1:] else 1000
    names = sys.argv[2:] or list(SCENARIOS)
    with ProcessPoolExecutor() as pool:
        outcomes = dict(zip(names, pool.map(partial(coverage, runs=runs), names), strict=True))
    print("| measure | method |", " | ".join(names), "|\n" + "|---" * (len(names) + 2) + "|")
    for key in sorted({key for outcome in outcomes.values() for key in outcome}, key=lambda it: (it[2], it[1], it[0])):
        cells = ["/".join(f"{100 * it:.0f}" for it in outcome.get(key, [])) for outcome in outcomes.values()]
        print(f"| {'difference in ' * key[2]}{key[0]} | {key[1]} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
