"""Intervals from bootstrap replicates. docs/intervals.md gives the method and its measured coverage."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from reportgen.engine.subject import Subject
from reportgen.measures import Measure
from reportgen.predictions import Floats
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.evidence import POSITIVE, Evidence
from reportgen.statistics.intervals import Interval, student_quantile
from reportgen.statistics.weighting import Resampling

FEW_CASES = 200  # beyond this, Student's t is the normal for all practical purposes
# An optimum found on the rows overstates the true one. The replicates overstate it again, but by much less, so it takes
# a multiple of their excess to get from them back to the truth. benchmarks/interval_coverage.py sets this one.
OPTIMISM = 4


@dataclass(frozen=True)
class Bootstrap:
    """Each method gives the interval and the number of undefined replicates."""

    subject: Subject

    def around(self, value: float, measure: Measure, point: Any, model: int) -> tuple[Interval, int]:
        estimate = measure.estimate(self.subject.resampled[model], point)
        (low, high, method), undefined = self._percentiles(
            value, estimate.value, measure, measure.bootstrap == "mirrored"
        )
        if math.isnan(low):
            return Interval(low, high, method), undefined
        if measure.unit == "threshold":
            low, high = _out_to_next_positives(low, high, self.subject.observed[model])
        if measure.bootstrap == "optimised":
            low -= OPTIMISM * max(np.nanmean(estimate.value[1:]) - estimate.value[0], 0)
        if estimate.noise:
            low = min(low, value - np.quantile(estimate.noise()[1:], 1 - self._tail(measure)))
        return Interval(low, high, method), undefined

    def of_difference(self, value: float, measure: Measure, point: Any, model: int) -> tuple[Interval, int]:
        ours, first = (measure.estimate(self.subject.resampled[index], point) for index in (model, 0))
        (low, high, method), undefined = self._percentiles(value, ours.value - first.value, measure, mirrored=True)
        return Interval(low - _mean_noise(ours), high + _mean_noise(first), method), undefined

    def _percentiles(self, value: float, replicates: Floats, measure: Measure, mirrored: bool) -> tuple[Interval, int]:
        method = "bootstrap" if self.subject.observed[0].predictions.cluster is None else "cluster_bootstrap"
        # Replicate 0 is the rows as observed, seen through the same cells: this removes what the cells distort.
        moved = replicates[1:] + (value - replicates[0])
        defined, tail = np.sort(moved[np.isfinite(moved)]), self._tail(measure)
        undefined = len(moved) - len(defined)
        if len(defined) < len(moved) / 2 or math.isnan(tail):
            return Interval(math.nan, math.nan, method), undefined
        outside = max(int(tail * (len(defined) + 1)) - 1, 0)
        low, high = defined[outside], defined[-1 - outside]
        if mirrored:
            low, high = min(low, 2 * value - high), max(high, 2 * value - low)
        return Interval(low, high, method), undefined

    def _tail(self, measure: Measure) -> float:
        """The share of replicates beyond each bound: less with few cases or clusters, whose spread is understated."""
        observed, weighting = self.subject.observed[0], self.subject.resampled[0].weighting
        assert isinstance(weighting, Resampling)
        cases = weighting.independent_cases
        if measure.family == "probabilities" and observed.is_binary:  # these rest on the rarer class, and get no prior
            cases = min(cases, 2 + np.nanmin(observed.class_sizes))
        if cases > FEW_CASES:
            return (1 - observed.options.confidence) / 2
        if cases < 2:
            return math.nan
        return NormalDist().cdf(-math.sqrt(cases / (cases - 1)) * student_quantile(observed.options.confidence, cases))


def _mean_noise(estimate: Estimate) -> float:
    """At most this much of a distance from perfection is noise."""
    return estimate.noise()[1:].mean() if estimate.noise else 0.0


def _out_to_next_positives(low: float, high: float, evidence: Evidence) -> tuple[float, float]:
    """A replicate's threshold is some positive's score, yet the true one may lie anywhere up to the next."""
    ranking, scores = evidence.ranking(), evidence.scores(POSITIVE)
    if evidence.class_sizes[POSITIVE] > 2 * len(evidence.sweep().thresholds):
        return low, high  # scores on a coarse scale have nothing in between
    keys = ranking.positives.values
    first, last = sorted((ranking.sign * low, ranking.sign * high))
    slack = 1e-9 * max(abs(first), abs(last))
    before, after = keys.searchsorted(first - slack) - 1, keys.searchsorted(last + slack, "right")
    top, bottom = sorted((ranking.sign * scores.min(), ranking.sign * scores.max()))
    ends = (
        ranking.sign * (keys[before] if before >= 0 else top),
        ranking.sign * (keys[after] if after < len(keys) else bottom),
    )
    return min(ends), max(ends)
