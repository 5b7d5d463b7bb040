"""Whether errors that are close in time are more alike than chance explains."""

from collections.abc import Iterator

import numpy as np

from reportgen.predictions import Codes, Floats, Model, Predictions

LEVEL = 0.05  # over all of the tests, by Bonferroni's rule


def shows_dependence(rows: Predictions, stretch: Codes, per_block: int) -> bool:
    """In any model's errors, or in how much better it does than the first. So many stretches of time make a block."""
    count = rows.count
    series = list(_errors_and_differences(rows))
    if rows.cluster is not None:  # the rows of a cluster are known to be alike, so it enters once
        _, first_rows, cluster = np.unique(rows.cluster, return_index=True, return_inverse=True)
        series = [_totals(cluster, it, count) / np.bincount(cluster, count) for it in series]
        stretch, count = stretch[first_rows], None
    return any(_p_value(values, count, stretch, per_block) < LEVEL / len(series) for values in series)


def _totals(codes: Codes, values: Floats, count: Floats | None) -> Floats:
    return np.bincount(codes, values if count is None else values * count).astype(np.float64)


def _errors_and_differences(rows: Predictions) -> Iterator[Floats]:
    first = _errors(rows, rows.models[0])
    yield first
    for model in rows.models[1:]:
        errors = _errors(rows, model)
        yield errors
        yield abs(errors) - abs(first)


def _errors(rows: Predictions, model: Model) -> Floats:
    if rows.task.has_quantities:
        return np.asarray(rows.truth - (np.mean(model.columns(), axis=0) if model.point is None else model.point))
    if model.score is not None and model.is_probability:
        return np.asarray(rows.truth - model.score)
    if model.score is not None:
        # What a straight line in the score's rank leaves of the outcome, whatever the score's scale and direction.
        ranks = np.sort(model.score).searchsorted(model.score) / len(rows)
        line = np.column_stack([np.ones(len(rows)), ranks])
        return np.asarray(rows.truth - line @ np.linalg.lstsq(line, rows.truth.astype(float))[0])
    predicted = np.argmax(model.class_scores, axis=0) if model.label is None else model.label
    return np.asarray(predicted != rows.truth, float)


def _p_value(values: Floats, count: Floats | None, stretch: Codes, per_block: int) -> float:
    """The F test of a nested analysis of variance: of stretches within their block, against rows within their stretch.

    One lasting change in the model is no dependence. It falls in one block, so the most uneven block is set aside.
    """
    from scipy.special import fdtrc

    scale = max(values.max(), -values.min())
    if not 0 < scale < np.inf:
        return 1.0
    values = values / scale
    sizes, sums = np.bincount(stretch, count).astype(np.float64), _totals(stretch, values, count)
    means = sums / np.maximum(sizes, 1)
    squares = _totals(stretch, (values - means[stretch]) ** 2, count)

    present = np.flatnonzero(sizes)
    sizes, sums, means, squares = (it[present] for it in (sizes, sums, means, squares))
    _, block = np.unique(present // per_block, return_inverse=True)
    block_means = np.bincount(block, sums) / np.bincount(block, sizes)
    between = np.bincount(block, sizes * (means - block_means[block]) ** 2)
    within = np.bincount(block, squares)
    is_kept = np.arange(len(between)) != between.argmax()
    freedom_between = (np.bincount(block) - 1)[is_kept].sum()
    freedom_within = np.bincount(block, sizes - 1)[is_kept].sum()
    if freedom_between < 1 or freedom_within < 1 or not within[is_kept].any():
        return 1.0
    ratio = (between[is_kept].sum() / freedom_between) / (within[is_kept].sum() / freedom_within)
    return float(fdtrc(freedom_between, freedom_within, ratio))
