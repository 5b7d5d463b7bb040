"""The score interval of a share (Wilson 1927)."""

import math

from reportgen.intervals.effective_size import effective_size
from reportgen.intervals.interval import Interval, normal_quantile
from reportgen.statistics.estimate import Share
from reportgen.statistics.linearised import Design


def wilson(share: float, cases: float, confidence: float) -> tuple[float, float]:
    pull = normal_quantile(confidence) ** 2 / cases
    centre = share + pull / 2
    reach = math.sqrt(pull * (share * (1 - share) + pull / 4))
    # The lower root comes from the product of the two, since their difference cancels near a share of 0.
    return share**2 / (centre + reach), (centre + reach) / (1 + pull)


def of_share(design: Design, share: Share, confidence: float) -> Interval:
    if design.is_simple:
        return Interval(*wilson(float(share.value), design.cases_in(share.hits + share.misses), confidence), "wilson")
    hit, miss = share.rows()
    size = effective_size(design, hit, None, hit | miss, confidence)
    return Interval(*wilson(float(share.value), size, confidence), "korn_graubard")
