"""Probabilities against outcomes: equal bins, and the isotonic fit."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.predictions import Floats
from reportgen.statistics.arrays import Number, RowValues, by_chunk, chunks
from reportgen.statistics.sweep import Sweep
from reportgen.statistics.weighting import Weighting

CLIP = 2.0**-52


def clipped(probability: Floats) -> Floats:
    return probability.clip(CLIP, 1 - CLIP)


class Forecasts(NamedTuple):
    """Of the positive class; with more classes, of the top label being right."""

    probability: Floats
    happened: RowValues


@dataclass(frozen=True)
class Bins:
    cases: Floats
    expected: Floats
    events: Floats

    @staticmethod
    def of(probability: Floats, happened: RowValues, count: int, weighting: Weighting) -> "Bins":
        edges = np.arange(count + 1) / count

        def bin_of(part: slice) -> NDArray[np.int16]:
            # Multiplying finds the nearest edge at once; comparing with that edge makes the side exact.
            nearest = np.rint(probability[part] * count).astype(np.intp)
            bins = nearest - (probability[part] <= edges[nearest])
            return np.maximum(bins, 0).astype(np.int16)  # 0 belongs to the first bin

        bins = by_chunk(bin_of, len(probability))
        cases, expected, events = (weighting.tally(bins, count, it) for it in (None, probability, happened))
        return Bins(cases, expected, events)


@dataclass(frozen=True)
class Isotonic:
    """Stretches of probability from the top down, each ending at its threshold. Below the last, the fit is 0."""

    thresholds: Floats
    events: Floats
    non_events: Floats
    fitted: Floats

    @staticmethod
    def of(sweep: Sweep) -> "Isotonic":
        ends = _ends_after_local_pooling(sweep)
        events, non_events = (np.diff(it[ends].astype(np.float64)) for it in (sweep.tp, sweep.fp))
        return Isotonic(sweep.thresholds[ends[1:] - 1], events, non_events, _falling_fit(events, non_events))

    @property
    def squared_error(self) -> Number:
        return (self.events * (1 - self.fitted) ** 2 + self.non_events * self.fitted**2).sum()


def _ends_after_local_pooling(sweep: Sweep) -> NDArray[np.intp]:
    """Pooling gives the same fit in any order, so pooling each chunk first keeps memory flat."""
    ends = [np.zeros(1, np.intp)]
    for part in chunks(len(sweep.thresholds)):
        steps = sweep.steps(part)
        fitted = _falling_fit(steps.found, steps.fp - steps.fp_at_previous_step)
        ends.append(part.start + 1 + np.flatnonzero(np.diff(fitted, append=np.inf)))
    return np.concatenate(ends)


def _falling_fit(events: Floats, non_events: Floats) -> Floats:
    from scipy.optimize import isotonic_regression

    cases = events + non_events
    filled = cases > 0
    fitted = np.zeros_like(cases)
    if filled.any():
        fitted[filled] = isotonic_regression(events[filled] / cases[filled], weights=cases[filled], increasing=False).x
    return fitted
