"""Sorted values with their cumulative mass: the one sort under quantiles, curves and the threshold sweep."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.predictions import Floats
from reportgen.statistics.arrays import TIE, Number
from reportgen.statistics.packed_sort import sorted_with_order


@dataclass(frozen=True)
class Ordered:
    values: Floats  # rising
    cumulative: Floats | None  # the mass of the first i values; None when that is i

    @staticmethod
    def of(scratch: Floats, mass: Floats | None) -> "Ordered":
        """Takes over `scratch`. Sorting values in place is several times cheaper than sorting positions."""
        if mass is None:
            scratch.sort()
            return Ordered(scratch, None)
        order, values = sorted_with_order(scratch)
        cumulative = np.zeros(len(order) + 1)
        mass.take(order, out=cumulative[1:], mode="clip")
        return Ordered(values, cumulative.cumsum(out=cumulative))

    @property
    def total(self) -> np.float64:
        return np.float64(len(self.values)) if self.cumulative is None else self.cumulative[-1]

    def mass_of_first(self, count: Number) -> Floats:
        return count.astype(np.float64) if self.cumulative is None else self.cumulative[count]

    def mass_up_to(self, limits: Number, side: Literal["left", "right"] = "right") -> Floats:
        """The mass at or below each limit; strictly below it from the left side."""
        return self.mass_of_first(self.values.searchsorted(limits, side))

    def ends_of_equal_shares(self, count: int) -> Floats:
        """The highest value in each share. Tied values stay together, so there may be fewer."""
        inner, _ = self.quantiles(np.arange(1, count) / count)
        return np.unique(np.r_[inner, self.values[-1]])

    def quantiles(self, share: Number) -> tuple[Number, Number]:
        """The lower and the upper quantile. They differ where the share falls exactly between two values."""
        target = share * self.total
        just_under, just_over = target * (1 - TIE), target * (1 + TIE)
        # How many values it takes to reach the target, and to pass it.
        if self.cumulative is None:
            to_reach = np.ceil(just_under).astype(np.intp)
            to_pass = np.floor(just_over).astype(np.intp) + 1
        else:
            to_reach = self.cumulative.searchsorted(just_under)
            to_pass = self.cumulative.searchsorted(just_over, "right")
        return self.values.take(to_reach - 1, mode="clip"), self.values.take(to_pass - 1, mode="clip")
