"""The threshold sweep, which every ranking measure, curve and choice of threshold shares."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.predictions import Floats
from reportgen.statistics.arrays import TIE, Number, by_chunk, chunks, per_cell, ratio, side_by_side
from reportgen.statistics.ordered import Ordered


class Steps(NamedTuple):
    """Alerts at some thresholds. At each, tied scores take TP and FP from `before` to their new values together."""

    tp_before: Floats
    tp: Floats
    fp_at_previous_step: Floats
    fp_before: Floats
    fp: Floats
    positives: Floats
    negatives: Floats

    @property
    def found(self) -> Floats:
        return self.tp - self.tp_before

    @property
    def alerts(self) -> Floats:
        return self.tp + self.fp


@dataclass(frozen=True)
class Sweep:
    """Thresholds from the strictest down. Scores that only negatives hold need no step: no optimum lies there."""

    thresholds: Floats
    tp: Floats  # starts with 0, so it is one longer than `thresholds`
    fp: Floats  # likewise
    fp_before: Floats
    positives: Number
    negatives: Number

    def steps(self, part: slice) -> Steps:
        following = slice(part.start + 1, part.stop + 1)
        tp, fp = self.tp, self.fp
        sizes = per_cell(self.positives), per_cell(self.negatives)
        return Steps(
            tp[..., part], tp[..., following], fp[..., part], self.fp_before[..., part], fp[..., following], *sizes
        )

    def each(self, per_step: Callable[[Steps], Any]) -> NDArray[Any]:
        return by_chunk(lambda part: per_step(self.steps(part)), len(self.thresholds))

    def sum(self, per_step: Callable[[Steps], Any]) -> Number:
        return sum(per_step(self.steps(part)).sum(axis=-1) for part in chunks(len(self.thresholds)))

    def mean_over_positives(self, per_step: Callable[[Steps], Any]) -> Number:
        return ratio(self.sum(lambda steps: steps.found * per_step(steps)), self.positives)

    def best_threshold(self, merit: Callable[[Steps], Any], least_scale: float = 0.0) -> Number:
        """The strictest threshold of greatest merit. A merit of minus infinity rules a threshold out."""
        merits = self.each(merit)
        best = merits.max(axis=-1)
        tied = merits >= per_cell(best - TIE * np.maximum(abs(best), least_scale))
        return np.where(np.isfinite(best), self.thresholds[tied.argmax(axis=-1)], np.nan)[()]

    @cached_property
    def auc(self) -> Number:
        # Counting the negatives above each positive keeps a perfect ranking at exactly 1.
        outranked = self.mean_over_positives(lambda steps: steps.fp_before + steps.fp)
        return 1 - ratio(outranked, 2 * self.negatives)


@dataclass(frozen=True)
class Ranking:
    """The scores of each class, sorted. They are multiplied by `sign`, so that the strictest comes first."""

    positives: Ordered
    negatives: Ordered
    sign: float

    @staticmethod
    def of(scores: Floats, is_positive: NDArray[np.bool_], mass: Floats | None, sign: float) -> "Ranking":
        def ordered(positive: bool) -> Ordered:
            return Ordered.of(*_pick(scores, sign, mass, is_positive, positive))

        positives, negatives = side_by_side(ordered, [True, False], len(scores))
        return Ranking(positives, negatives, sign)

    def alerts_at(self, thresholds: Floats) -> tuple[Floats, Floats]:
        """TP and FP at any thresholds."""
        return self.positives.mass_up_to(self.sign * thresholds), self.negatives.mass_up_to(self.sign * thresholds)

    def next_observed(self, thresholds: Floats, *, stricter: bool) -> Floats:
        """The nearest observed score that is strictly stricter, or more lenient, than each threshold. Else NaN."""
        keys, nearest = self.sign * thresholds, np.full(len(thresholds), np.nan)
        for values in (self.positives.values, self.negatives.values):
            positions = values.searchsorted(keys) - 1 if stricter else values.searchsorted(keys, "right")
            exists = (positions >= 0) & (positions < len(values))
            nearest[exists] = (np.fmax if stricter else np.fmin)(nearest[exists], values[positions[exists]])
        return self.sign * nearest + 0.0

    def placements(self, scores: Floats, positive: bool) -> Floats:
        """For cases of one class, the share of the other class that each is rightly ranked against."""
        others, keys = self.negatives if positive else self.positives, self.sign * scores
        above = (others.mass_up_to(keys, "left") + others.mass_up_to(keys)) / (2 * others.total)
        return 1 - above if positive else above

    def sweep(self) -> Sweep:
        positives, negatives = self.positives.values, self.negatives.values
        ends = np.ones(len(positives) + 1, bool)  # of each run of ties, as the number of positives up to there
        np.not_equal(positives[1:], positives[:-1], out=ends[1:-1])
        # The top score gets a step even if only negatives hold it, since it may be all that a budget allows.
        ends[0] = top_is_negative = len(negatives) > 0 and (len(positives) == 0 or negatives[0] < positives[0])
        found = np.flatnonzero(ends)
        keys, fp_before = np.empty(len(found)), np.zeros(len(found))
        tp, fp = np.zeros(len(found) + 1), np.zeros(len(found) + 1)

        def fill(part: slice) -> None:
            limits = positives[found[part] - 1] if len(positives) else np.empty(1)
            if top_is_negative and part.start == 0:
                limits[0] = negatives[0]
            below, up_to = _count_below_and_up_to(negatives, limits)
            keys[part] = self.sign * limits + 0.0
            tp[1:][part] = self.positives.mass_of_first(found[part])
            fp[1:][part] = self.negatives.mass_of_first(up_to)
            fp_before[part] = self.negatives.mass_of_first(below)

        side_by_side(fill, list(chunks(len(found))), len(found))
        return Sweep(keys, tp, fp, fp_before, self.positives.total, self.negatives.total)


def _pick(
    scores: Floats, sign: float, mass: Floats | None, is_positive: NDArray[np.bool_], positive: bool
) -> tuple[Floats, Floats | None]:
    """One class's scores times `sign`, and its masses. A random mask defeats branch prediction; positions do not."""
    size = int(np.count_nonzero(is_positive))
    size = size if positive else len(scores) - size
    keys, masses, filled = np.empty(size), np.empty(0 if mass is None else size), 0
    for part in chunks(len(scores), 1 << 17):
        (rows,) = (is_positive[part] == positive).nonzero()
        place = slice(filled, filled := filled + len(rows))
        scores[part].take(rows, out=keys[place], mode="clip")
        keys[place] *= sign
        if mass is not None:
            mass[part].take(rows, out=masses[place], mode="clip")
    return keys, None if mass is None else masses


def _count_below_and_up_to(values: Floats, limits: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Both are rising, so the search keeps to the stretch of values that these limits span."""
    start = values.searchsorted(limits[0])
    stretch = values[start : values.searchsorted(limits[-1], "right")]
    below = up_to = stretch.searchsorted(limits)
    if len(stretch) and (tied := stretch.take(below, mode="clip") == limits).any():
        up_to = below.copy()
        up_to[tied] = stretch.searchsorted(limits[tied], "right")
    return start + below, start + up_to
