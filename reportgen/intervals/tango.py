"""The score interval of a difference between two shares of the same cases (Tango 1998). Its test is McNemar's."""

import math

import numpy as np

from reportgen.intervals.effective_size import effective_size
from reportgen.intervals.interval import Interval, normal_quantile, score_bound, two_sided_p
from reportgen.statistics.estimate import Share
from reportgen.statistics.linearised import Design


def of_paired_shares(design: Design, ours: Share, theirs: Share, confidence: float) -> Interval:
    (our_hit, our_miss), (their_hit, their_miss) = ours.rows(), theirs.rows()
    gained, lost = our_hit & their_miss, our_miss & their_hit
    total = ours.hits + ours.misses
    gain, loss = (float(design.weighting.sum(np.asarray, rows) / total) for rows in (gained, lost))
    if design.is_simple:
        size = design.cases_in(total)
    else:
        among = our_hit | our_miss
        size = effective_size(design, gained, lost, among, confidence)
        if design.cluster is None:
            # The few cases on which the models part may all be light by chance. The shares' own sizes know better.
            size = min(size, *(effective_size(design, hit, None, among, confidence) for hit in (our_hit, their_hit)))

    def variance_at(difference: float) -> float:
        # Seen from the side that is ahead, where nothing cancels.
        ahead, behind = (gain, loss) if difference >= 0 else (loss, gain)
        lead = abs(difference)
        return (2 * _likeliest_loss(ahead, behind, lead) + lead * (1 - lead)) / size

    low, high = (score_bound(gain - loss, limit, variance_at, normal_quantile(confidence)) for limit in (-1.0, 1.0))
    p_value = two_sided_p((gain - loss) / math.sqrt((gain + loss) / size)) if gain + loss else 1.0
    return Interval(low, high, "tango", p_value)


def _likeliest_loss(gain: float, loss: float, difference: float) -> float:
    """The share of lost cases that fits best, given the true difference: the larger root of 2x² + bx + c."""
    b = (2 - gain + loss) * difference - gain - loss
    c = -loss * difference * (1 - difference)
    root = math.sqrt(b**2 - 8 * c)
    return (root - b) / 4 if b <= 0 else -2 * c / (root + b)  # each form where it does not cancel
