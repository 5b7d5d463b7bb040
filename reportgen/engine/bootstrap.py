"""Intervals from bootstrap replicates. docs/intervals.md gives the method and its measured coverage."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from reportgen.engine.subject import Subject
from reportgen.measures import Measure
from reportgen.predictions import Floats
from reportgen.statistics.intervals import Interval, student_quantile
from reportgen.statistics.weighting import Resampling

FEW_CASES = 200  # beyond this, Student's t is the normal for all practical purposes


@dataclass(frozen=True)
class Bootstrap:
    """Each method gives the interval and the number of undefined replicates."""

    subject: Subject

    def around(self, value: float, measure: Measure, point: Any, model: int) -> tuple[Interval, int]:
        estimate = measure.estimate(self.subject.resampled[model], point)
        (low, high, method), undefined = self._interval(value, estimate.value, mirrored=measure.mirrored)
        if estimate.noise and not math.isnan(low):
            low = min(low, value - np.quantile(estimate.noise()[1:], 1 - self._tail))
        return Interval(low, high, method), undefined

    def of_difference(self, value: float, measure: Measure, point: Any, model: int) -> tuple[Interval, int]:
        ours, first = (measure.estimate(self.subject.resampled[index], point).value for index in (model, 0))
        return self._interval(value, ours - first, mirrored=measure.mirrored)

    def _interval(self, value: float, replicates: Floats, *, mirrored: bool) -> tuple[Interval, int]:
        method = "bootstrap" if self.subject.observed[0].predictions.cluster is None else "cluster_bootstrap"
        # Replicate 0 is the rows as observed, seen through the same cells: this removes what the cells distort.
        moved = replicates[1:] + (value - replicates[0])
        defined = np.sort(moved[np.isfinite(moved)])
        undefined = len(moved) - len(defined)
        if len(defined) < len(moved) / 2 or math.isnan(self._tail):
            return Interval(math.nan, math.nan, method), undefined
        outside = max(int(self._tail * (len(defined) + 1)) - 1, 0)
        low, high = defined[outside], defined[-1 - outside]
        if mirrored:
            low, high = min(low, 2 * value - high), max(high, 2 * value - low)
        return Interval(low, high, method), undefined

    @property
    def _tail(self) -> float:
        """The share of replicates beyond each bound: less with few cases or clusters, whose spread is understated."""
        weighting, confidence = self.subject.resampled[0].weighting, self.subject.observed[0].options.confidence
        assert isinstance(weighting, Resampling)
        if (cases := weighting.independent_cases) > FEW_CASES:
            return (1 - confidence) / 2
        if cases < 2:
            return math.nan
        return NormalDist().cdf(-math.sqrt(cases / (cases - 1)) * student_quantile(confidence, cases))
