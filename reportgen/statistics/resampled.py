"""The statistics that are not plain tallies, for all bootstrap replicates at once.

Each sorts the rows into a bounded number of cells, exact while the rows allow it, and tallies those.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reportgen.predictions import Floats
from reportgen.statistics.arrays import TIE, Number, per_cell
from reportgen.statistics.evidence import POSITIVE, Evidence
from reportgen.statistics.logistic import Recalibration, logit
from reportgen.statistics.sweep import Sweep
from reportgen.statistics.weighting import Weighting

MOST_CELLS = 128
CELLS_OVER_ALL_CLASSES = 500
LOGIT_CELLS = 24


class ResampledEvidence(Evidence):
    def sweep(self, k: int = POSITIVE) -> Sweep:
        return self.once(("sweep", k), lambda: self._tallied_sweep(k, None))

    def balanced_sweep(self, k: int) -> Sweep:
        class_mass = self.class_mass[0]
        return self._tallied_sweep(k, class_mass.mean() / class_mass[self.truth])

    def _tallied_sweep(self, k: int, scale: Floats | None) -> Sweep:
        cells, thresholds = self.once(("cells", k), lambda: self._score_cells(k))
        size = len(thresholds)
        table = self.weighting.tally(cells + size * (self.truth == k), 2 * size, scale).reshape(-1, 2, size)
        # Prior cases of each class at the very top and the very bottom: two in all, however many classes.
        rest_and_k = np.array([(k + 1) % self.class_count, k])
        prior = self.weighting.prior_cases(np.full((2, 2), 1 / self.class_count), rest_and_k, stream=1 + k)
        table[:, :, [0, -1]] += prior.swapaxes(1, 2) * (1 if scale is None else scale.min())
        cumulative = np.zeros((2, len(table), size + 1))
        np.cumsum(table.swapaxes(0, 1), axis=-1, out=cumulative[..., 1:])
        fp, tp = cumulative
        return Sweep(thresholds, tp, fp, fp[:, :-1], tp[:, -1], fp[:, -1])

    def _score_cells(self, k: int) -> tuple[NDArray[np.intp], Floats]:
        """Each row's cell, and the threshold at which each cell is alerted."""
        keys, positions = np.unique(self.sign * self.scores(k), return_inverse=True)
        found = np.bincount(positions, (self.truth == k) * self.weighting.mass)
        starts = found > 0
        starts[1:] |= starts[:-1].copy()  # a run of negatives is one cell
        starts[:2] = True
        cell_of_key = starts.cumsum() - 1
        most = int(np.clip(CELLS_OVER_ALL_CLASSES // self.class_count, 12, MOST_CELLS))
        if cell_of_key[-1] >= most:
            # Merge neighbours, but keep the ends fine: the top of the list decides precision.
            progress = (cell_of_key / cell_of_key[-1] + found.cumsum() / found.sum()) / 2
            coarse = (np.arccos(1 - 2 * progress.clip(0, 1)) / np.pi * (most - 1)).astype(np.intp)
            cell_of_key = (np.diff(coarse, prepend=-1) > 0).cumsum() - 1
        last_keys = np.flatnonzero(np.diff(cell_of_key, append=np.inf))
        return cell_of_key[positions], self.sign * keys[last_keys]

    @cached_property
    def recalibration(self) -> Recalibration:
        """Each class's logits in its own cells, each cell standing at its mean."""
        logits, happened = logit(self.scores(POSITIVE)), self.truth == POSITIVE
        cells = happened * LOGIT_CELLS
        for rows in (happened, ~happened):
            rank = (np.sort(logits[rows]).searchsorted(logits[rows]) + 0.5) / max(rows.sum(), 1)
            cells[rows] += (np.arccos(1 - 2 * rank) / np.pi * LOGIT_CELLS).astype(np.intp)
        mass, sums = (self.weighting.tally(cells, 2 * LOGIT_CELLS, values) for values in (None, logits))
        filled = np.flatnonzero(mass[0])
        return Recalibration(
            sums[0, filled] / mass[0, filled], filled >= LOGIT_CELLS, Weighting(len(filled), mass[:, filled])
        )

    def quantiles(self, name: str, share: float) -> tuple[Number, Number]:
        values, positions = np.unique(self.values(name), return_inverse=True)
        if len(values) > MOST_CELLS:
            # Cells are finest around the quantile itself, where the replicates land.
            mass = np.bincount(positions, self.weighting.mass)
            stretched = np.arcsinh((mass.cumsum() / mass.sum() - share) * np.sqrt(len(values)))
            cells = np.rint(stretched / np.ptp(stretched) * MOST_CELLS)
            _, firsts, cell_of_value, sizes = np.unique_all(cells)
            values, positions = values[firsts + sizes // 2], cell_of_value[positions]
        cumulative = self.weighting.tally(positions, len(values)).cumsum(axis=-1)
        target = per_cell(share * cumulative[:, -1])
        lower, upper = (cumulative < target * (1 - TIE)).sum(-1), (cumulative <= target * (1 + TIE)).sum(-1)
        return values.take(lower, mode="clip"), values.take(upper, mode="clip")
