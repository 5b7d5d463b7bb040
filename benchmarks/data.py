"""Seeded predictions for the benchmarks, as mappings of columns."""

import numpy as np

VARIANTS = ("balanced", "rare", "tied", "weighted")


def binary(rows, variant, seed, groups=0):
    generator = np.random.default_rng(seed)
    prevalence = 0.02 if variant == "rare" else 0.45
    truth = (generator.random(rows) < prevalence).astype(np.int64)
    score = 1 / (
        1 + np.exp(-(1.4 * generator.normal(size=rows) + 2 * truth - 1 + np.log(prevalence / (1 - prevalence))))
    )
    table = {"y_true": truth, "y_score": score.round(3).clip(0.001, 0.999) if variant == "tied" else score}
    return _extras(table, generator, variant) | ({"site": generator.integers(groups, size=rows)} if groups else {})


def classes(rows, variant, seed, count=10):
    generator = np.random.default_rng(seed)
    shares = np.geomspace(1, 0.02 if variant == "rare" else 1, count)
    truth = generator.choice(count, rows, p=shares / shares.sum())
    odds = [share * np.exp(generator.normal(size=rows) + 2 * (truth == k)) for k, share in enumerate(shares)]
    total = sum(odds)
    return _extras({"y_true": truth} | {f"prob_{k}": it / total for k, it in enumerate(odds)}, generator, variant)


def values(rows, variant, seed):
    generator = np.random.default_rng(seed)
    truth = 1 + generator.gamma(4, 25, rows)
    table = {"y_true": truth, "y_pred": truth * generator.lognormal(0, 0.25, rows)}
    return _extras(
        {name: it.round(1) for name, it in table.items()} if variant == "tied" else table, generator, variant
    )


def _extras(table, generator, variant):
    return table | ({"w": generator.lognormal(0, 0.5, len(table["y_true"]))} if variant == "weighted" else {})
