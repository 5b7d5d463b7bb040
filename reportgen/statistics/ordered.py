"""Sorted values with their cumulative mass: the one sort under quantiles, curves and the threshold sweep."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from reportgen.predictions import Floats
from reportgen.statistics.arrays import TIE, Number, chunks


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

    def quantiles(self, share: Number) -> tuple[Number, Number]:
        """The lower and the upper quantile. They differ where the share falls exactly between two values."""
        least, most = share * self.total * (1 - TIE), share * self.total * (1 + TIE)
        if self.cumulative is None:
            lower, upper = np.ceil(least).astype(np.intp), np.floor(most).astype(np.intp) + 1
        else:
            lower, upper = self.cumulative.searchsorted(least), self.cumulative.searchsorted(most, "right")
        return self.values.take(lower - 1, mode="clip"), self.values.take(upper - 1, mode="clip")


def sorted_with_order(values: Floats) -> tuple[NDArray[np.int64], Floats]:
    """`argsort` and its values, at the price of a plain sort: each position rides in the lowest bits of its value."""
    low_bits = (1 << len(values).bit_length()) - 1
    keys = np.empty(len(values), np.int64)
    for part in chunks(len(values)):
        bits = values[part].view(np.int64)
        keys[part] = (bits ^ (bits >> 63 & np.iinfo(np.int64).max)) & ~low_bits | np.arange(part.start, part.stop)
    keys.sort()
    order = keys & low_bits
    ordered = values.take(order)
    if len(astray := np.flatnonzero(ordered[1:] < ordered[:-1])):  # values that differ only in those bits
        prefixes = np.unique(keys[astray] & ~low_bits)
        starts, stops = keys.searchsorted(prefixes), keys.searchsorted(prefixes | low_bits, "right")
        sizes = stops - starts
        places = np.repeat(stops - sizes.cumsum(), sizes) + np.arange(sizes.sum())
        mended = places[ordered[places].argsort()]
        order[places], ordered[places] = order[mended], ordered[mended]
    return order, ordered
