"""The corrected resampled t-test, for a mean over the folds of a cross-validation.

Folds share most of their training rows, so their values vary less than independent ones would. Nadeau and Bengio (2003,
Machine Learning 52:239) add the ratio of test to training rows to the usual 1/J. Bouckaert and Frank (2004) apply that
to repeated k-fold cross-validation, where the ratio is 1/(k − 1).
"""

import math
from typing import NamedTuple

import numpy as np

from reportgen.intervals.interval import student_quantile, two_sided_p
from reportgen.predictions import Floats


class OverFolds(NamedTuple):
    """NaN where the folds give no such number."""

    mean: float
    sd: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p_value: float = math.nan  # against a mean of 0


def over_folds(values: Floats, k: float, confidence: float) -> OverFolds:
    """A fold holds one in `k` of the cases."""
    folds = len(values)
    if folds == 0:
        return OverFolds(math.nan)
    mean = float(np.mean(values))
    if folds == 1:
        return OverFolds(mean)
    sd = float(np.std(values, ddof=1))
    if k <= 1:
        return OverFolds(mean, sd)
    error = sd * math.sqrt(1 / folds + 1 / (k - 1))
    reach = student_quantile(confidence, folds - 1) * error
    if error == 0:  # every fold has the same value
        return OverFolds(mean, sd, mean, mean, p_value=1.0 if mean == 0 else 0.0)
    p_value = two_sided_p(mean / error, folds - 1)
    return OverFolds(mean, sd, mean - reach, mean + reach, p_value)
