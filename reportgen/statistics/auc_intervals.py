"""The uncertainty of an AUC, and of the difference between two on the same rows."""

import math
from statistics import NormalDist

import numpy as np

from reportgen.predictions import Floats
from reportgen.statistics.arrays import TIE
from reportgen.statistics.evidence import Evidence
from reportgen.statistics.intervals import Interval, around_normal, by_score_test
from reportgen.statistics.sweep import Steps

PRIOR_STRENGTH = 10  # how many informative cases it takes to trust a variance below the model's
NO_VARIANCE = TIE**2


def auc_interval(evidence: Evidence, k: int) -> Interval:
    auc, variance, confidence = float(evidence.sweep(k).auc), _delong_variance(evidence, k), evidence.options.confidence
    if evidence.options.auc_interval == "delong":
        return around_normal(auc, math.sqrt(variance), confidence, "delong")
    positives, negatives = _effective_sizes(evidence, k)

    def modelled_variance(at: float) -> float:
        shared = ((positives + negatives) / 2 - 1) * ((1 - at) / (2 - at) + at / (1 + at))
        return at * (1 - at) * (1 + shared) / (positives * negatives)

    scale = 1.0
    if TIE < auc < 1 - TIE and not math.isnan(variance):
        seen, informative = variance / modelled_variance(auc), 4 * auc * (1 - auc) * min(positives, negatives)
        scale = max(seen, (informative * seen + PRIOR_STRENGTH) / (informative + PRIOR_STRENGTH))
    return Interval(*by_score_test(auc, lambda at: scale * modelled_variance(at), confidence), "auc_score")


def auc_difference(model: Evidence, versus: Evidence, k: int) -> tuple[Interval, float]:
    """The interval of the difference, and the p-value of DeLong's paired test."""
    ours, theirs = model.sweep(k).auc, versus.sweep(k).auc
    difference = ours - theirs
    variance = model.once(("delong", k, versus.model.name), lambda: _variance_of_difference(model, versus, k))
    p_value = 2 * NormalDist().cdf(-abs(difference) / math.sqrt(variance)) if variance > NO_VARIANCE else math.nan
    if model.options.auc_interval == "delong":
        return around_normal(difference, math.sqrt(variance), model.options.confidence, "delong"), p_value
    a, b = _delong_variance(model, k), _delong_variance(versus, k)
    correlation = (a + b - variance) / (2 * math.sqrt(a * b)) if a > NO_VARIANCE and b > NO_VARIANCE else 0.0
    fewest = min(_effective_sizes(model, k))
    correlation *= fewest / (fewest + 2)  # a few cases overstate it

    def reach(first: float, second: float) -> float:
        return math.sqrt(first**2 + second**2 - 2 * correlation * first * second)

    one, other = auc_interval(model, k), auc_interval(versus, k)
    down, up = reach(ours - one.low, other.high - theirs), reach(one.high - ours, theirs - other.low)
    return Interval(difference - down, difference + up, "auc_paired"), p_value


def _effective_sizes(evidence: Evidence, k: int) -> tuple[float, float]:
    sweep, squares = evidence.sweep(k), evidence.squared.class_mass
    return float(sweep.positives**2 / squares[k]), float(sweep.negatives**2 / np.delete(squares, k).sum())


def _combined(evidence: Evidence, k: int, among_positives: float, among_negatives: float) -> float:
    """From each class's mean squared deviation of placements to the variance of the AUC."""
    positives, negatives = _effective_sizes(evidence, k)
    if min(positives, negatives) < 2 * (1 - TIE):
        return math.nan
    return float(among_positives / (positives - 1) + among_negatives / (negatives - 1))


def _delong_variance(evidence: Evidence, k: int) -> float:
    """The AUC, Gini and every difference of either need it."""
    return evidence.once(("delong", k), lambda: _variance_of_placements(evidence, k))


def _variance_of_placements(evidence: Evidence, k: int) -> float:
    sweep = evidence.sweep(k)
    auc = sweep.auc

    def negatives_of(steps: Steps) -> Floats:
        in_run = (steps.fp_before - steps.fp_at_previous_step) * (steps.tp_before / steps.positives - auc) ** 2
        return in_run + (steps.fp - steps.fp_before) * ((steps.tp_before + steps.tp) / (2 * steps.positives) - auc) ** 2

    positives = sweep.mean_over_positives(lambda s: (1 - (s.fp_before + s.fp) / (2 * s.negatives) - auc) ** 2)
    below_all_positives = (sweep.negatives - sweep.fp[-1]) * (1 - auc) ** 2
    return _combined(evidence, k, positives, (sweep.sum(negatives_of) + below_all_positives) / sweep.negatives)


def _variance_of_difference(model: Evidence, versus: Evidence, k: int) -> float:
    difference = model.sweep(k).auc - versus.sweep(k).auc

    def spread(positive: bool) -> float:
        rows = (model.truth == k) == positive
        ours, theirs = (it.ranking(k).placements(it.scores(k)[rows], positive) for it in (model, versus))
        mass = model.weighting.mass
        return np.average((ours - theirs - difference) ** 2, weights=None if mass is None else mass[rows])

    return _combined(model, k, spread(True), spread(False))
