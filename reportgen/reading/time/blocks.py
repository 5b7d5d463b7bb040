"""Errors that follow each other in time. A few long blocks of time become the clusters of every interval.

This is the method of batch means, with Student's t on the number of blocks (Bester, Conley and Hansen 2011).
T dates make the cube root of T blocks: the longest batches that Flegal and Jones (2010) study.
"""

from dataclasses import replace

import numpy as np

from reportgen.predictions import FEWEST_BLOCKS, Codes, Predictions, Ticks
from reportgen.reading.buffers import code_type
from reportgen.reading.messages import note
from reportgen.reading.time.dependence import shows_dependence
from reportgen.texts import Message


def with_blocks(rows: Predictions) -> tuple[Predictions, list[Message]]:
    """Also what the first page says of it."""
    if rows.periods is not None:
        rows = replace(rows, period_cluster=rows.cluster)
    if rows.windows is None and (rows.time is None or rows.time.min() == rows.time.max()):
        return rows, []
    dates = len(_distinct(_targets(rows)))
    count = _block_count(rows, dates)
    if _has_long_clusters(rows, max(count, FEWEST_BLOCKS)):
        # A period of a backtest may hold only some of the horizons, whatever the clusters are.
        return _with_period_blocks(rows) if rows.windows else rows, [note("long_clusters")]

    # Later cases are followed for less time, so their events would look like a drift.
    is_tested = rows.windows is None and rows.duration is None and dates >= FEWEST_BLOCKS**3
    is_dependent = rows.windows is not None
    if is_tested:
        is_dependent = shows_dependence(rows, _blocks(rows, count**2), count)
    if not is_dependent and not rows.task.has_quantities:
        return rows, [note("no_dependence")] if is_tested else []
    if is_dependent:
        rows = _with_period_blocks(rows)
    blocks = _blocks(rows, count)
    rows = replace(rows, cluster=blocks, has_blocks=True)
    count = len(np.unique(blocks))
    if count >= FEWEST_BLOCKS:
        return rows, [note("blocks", blocks=count)]
    return rows, [note("few_blocks"), *([] if rows.series is None else [note("cluster_by_series")])]


def _distinct(when: Ticks) -> Ticks:
    """Asked for counts, numpy sorts. Otherwise it hashes, which takes far longer where most times differ."""
    return np.unique(when, return_counts=True)[0]


def _block_count(rows: Predictions, dates: int) -> int:
    count = min(max(_cube_root(dates), FEWEST_BLOCKS), dates)
    if rows.windows is None:
        return count
    # Forecasts h steps ahead share their errors for h − 1 steps (Diebold and Mariano 1995).
    cutoff, target = rows.windows.cutoff, rows.windows.target
    whole_horizons = int((target.max() - cutoff.min()) // (target - cutoff).max())
    return min(count, whole_horizons, len(np.unique(cutoff)))


def _cube_root(number: int) -> int:
    nearest = round(number ** (1 / 3))
    return int(nearest if nearest**3 <= number else nearest - 1)


def _targets(rows: Predictions) -> Ticks:
    if rows.windows is not None:
        return rows.windows.target
    assert rows.time is not None
    return rows.time.view(np.int64)


def _blocks(rows: Predictions, count: int) -> Codes:
    """Each has about as many dates. The forecasts from one cutoff stay together, and so does a cluster."""
    when = _targets(rows) if rows.windows is None else rows.windows.cutoff
    if rows.cluster is not None:
        when = _earliest(when, rows.cluster)
    dates = _distinct(when)
    blocks, firsts = np.unique(np.arange(len(dates)) * count // len(dates), return_index=True)
    return blocks.astype(code_type(count))[dates[firsts[1:]].searchsorted(when, "right")]


def _earliest(when: Ticks, cluster: Codes) -> Ticks:
    """For each row, the first time of its cluster."""
    first = np.full(int(cluster.max()) + 1, when.max())
    np.minimum.at(first, cluster, when)
    return first[cluster]


def _has_long_clusters(rows: Predictions, count: int) -> bool:
    """One that outlasts a block, such as a shop, cannot be kept whole in it."""
    if rows.cluster is None:
        return False
    when = _targets(rows)
    return bool((when - _earliest(when, rows.cluster)).max() > np.ptp(when) / count)


def _with_period_blocks(rows: Predictions) -> Predictions:
    """Each period is cut by the same rule. Periods of a single date have no time within them to cut."""
    if rows.periods is None:
        return rows
    order = np.argsort(rows.periods.codes, kind="stable")
    periods = np.split(order, np.flatnonzero(np.diff(rows.periods.codes[order])) + 1)
    when = _targets(rows)
    if rows.windows is None and all(np.ptp(when[own]) == 0 for own in periods):
        return rows
    codes, used = np.zeros(len(rows), np.int32), 0
    for own in periods:
        period = rows.take(own)
        count = _block_count(period, len(_distinct(when[own])))
        codes[own] = used + _blocks(period, count).astype(np.int32)
        used += count
    return replace(rows, period_cluster=codes, periods_have_blocks=True)
