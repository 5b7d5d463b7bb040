"""Equal rows as one. A hash of its content names each row, whatever its place in the file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reportgen.predictions import Floats, Predictions
from reportgen.statistics.arrays import Positions, by_chunk

Hashes = NDArray[np.uint64]
Hasher = Callable[[slice], Hashes]  # of some rows, since those of all would take much memory


@dataclass(frozen=True)
class Tally:
    """Each entry stands for one row, or for several equal ones."""

    hashes: Hashes
    sources: Positions  # where one of them stands among the original rows
    cases: Floats
    mass: Floats

    def merged(self) -> "Tally":
        """With one entry for each hash, in rising order."""
        order = self.hashes.argsort()
        hashes = self.hashes[order]
        is_first = np.ones(len(hashes), np.bool_)
        is_first[1:] = hashes[1:] != hashes[:-1]
        firsts = np.flatnonzero(is_first)
        cases, mass = (np.add.reduceat(it[order], firsts) for it in (self.cases, self.mass))
        return Tally(hashes[firsts], self.sources[order[firsts]], cases, mass)

    @staticmethod
    def joined(parts: Sequence["Tally"]) -> "Tally":
        return Tally(
            np.concatenate([it.hashes for it in parts]),
            np.concatenate([it.sources for it in parts]),
            np.concatenate([it.cases for it in parts]),
            np.concatenate([it.mass for it in parts]),
        )


def relative_weights(rows: Predictions) -> NDArray[np.float32] | None:
    """Rounded, so that any scale gives the same. None when all are equal."""
    weight = rows.weight
    if weight is None or weight.min() == weight.max():
        return None
    largest = weight.max()
    return by_chunk(lambda part: (weight[part] / largest).astype(np.float32), len(rows))


def hasher_of(rows: Predictions) -> Hasher:
    """Equal for equal rows. Classes stay together, which spreads a rare one evenly over whatever is dealt in order."""
    columns = [rows.truth, *(column for model in rows.models for column in model.columns())]
    columns += [it for it in (rows.duration, relative_weights(rows)) if it is not None]
    class_bits = np.uint64(len(rows.classes).bit_length())

    def of(part: slice) -> Hashes:
        hashes = np.zeros(part.stop - part.start, np.uint64)
        for column in columns:
            hashes ^= np.add(column[part], 0.0, dtype=np.float64).view(np.uint64)  # adding 0 turns −0 into 0
            for _ in range(2):  # shifting and multiplying, as in the SplitMix64 generator
                hashes ^= hashes >> np.uint64(31)
                hashes *= np.uint64(0x9E3779B97F4A7C15)
        if not rows.classes:
            return hashes
        return (hashes >> class_bits) | (rows.truth[part].astype(np.uint64) << (np.uint64(64) - class_bits))

    return of
