"""Closed-form intervals. docs/intervals.md defines each one."""

from collections.abc import Callable
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np


class Interval(NamedTuple):
    low: float  # NaN where the rows give no bound
    high: float
    method: str


@cache
def normal_quantile(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


def student_quantile(confidence: float, cases: float) -> float:
    from scipy.special import stdtrit

    return stdtrit(cases - 1, (1 + confidence) / 2)


def wilson(share: float, cases: float, confidence: float) -> Interval:
    pull = normal_quantile(confidence) ** 2 / cases
    centre, spread = share + pull / 2, np.sqrt(pull * (max(share * (1 - share), 0) + pull / 4))
    low, high = (centre - spread) / (1 + pull), (centre + spread) / (1 + pull)
    return Interval(min(low, share), max(high, share), "wilson")


def around_mean(mean: float, error: float, cases: float, confidence: float, *, log_scale: bool) -> Interval:
    """Losses are skewed to the right, and on the log scale so is their interval."""
    method = "log_t" if log_scale else "t"
    reach = student_quantile(confidence, cases) * error
    if log_scale:
        return Interval(mean * np.exp(-reach / mean), mean * np.exp(reach / mean), method)
    return Interval(mean - reach, mean + reach, method)


def around_normal(value: float, error: float, confidence: float, method: str) -> Interval:
    reach = normal_quantile(confidence) * error
    return Interval(value - reach, value + reach, method)


def by_score_test(value: float, variance_at: Callable[[float], float], confidence: float) -> tuple[float, float]:
    """The values in [0, 1] that a test does not reject when it uses their own variance."""

    def bound(outside: float) -> float:
        inside = value
        for _ in range(52):
            middle = (inside + outside) / 2
            if (middle - value) ** 2 <= critical * variance_at(middle):
                inside = middle
            else:
                outside = middle
        return inside

    critical = normal_quantile(confidence) ** 2
    return bound(0.0), bound(1.0)
