"""Unpenalised logistic recalibration: the intercept with logit p as an offset, and the slope on logit p."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reportgen.predictions import Floats
from reportgen.statistics.arrays import Number, by_chunk, chunks, per_cell
from reportgen.statistics.calibration import clipped
from reportgen.statistics.weighting import Weighting

MOST_STEPS = 300
CONVERGED = 1e-8  # Newton's method squares the error, so the step after this one is below rounding


def logit(probability: Floats) -> Floats:
    def of(part: slice) -> Floats:
        inside = clipped(probability[part])
        return np.log(inside / (1 - inside))

    return by_chunk(of, len(probability))


@dataclass(frozen=True)
class Recalibration:
    logits: Floats
    happened: NDArray[np.bool_]
    weighting: Weighting

    @cached_property
    def intercept(self) -> "Fit":
        (lowest_event, _), (lowest_other, _) = self._ranges
        return Fit(self, np.isfinite(lowest_event) & np.isfinite(lowest_other), centre=0.0, spread=None)

    @cached_property
    def slope(self) -> "Fit":
        (lowest_event, highest_event), (lowest_other, highest_other) = self._ranges
        overlap = (highest_other > lowest_event) & (lowest_other < highest_event)
        centre = float(self.logits.mean())
        spread = np.sqrt(Weighting(len(self.logits)).mean(lambda x: (x - centre) ** 2, self.logits))
        return Fit(self, overlap, centre, spread)

    @cached_property
    def _ranges(self) -> list[tuple[Number, Number]]:
        """The lowest and highest logit among events, then among the others."""
        mass = self.weighting.mass
        ranges = []
        for outcome in (True, False):
            low, high = np.inf, -np.inf
            for part in chunks(len(self.logits)):
                present = self.happened[part] == outcome
                logits = np.where(
                    present if mass is None else present & (mass[..., part] > 0), self.logits[part], np.nan
                )
                low, high = np.fmin(low, np.fmin.reduce(logits, -1)), np.fmax(high, np.fmax.reduce(logits, -1))
            ranges.append((low, high))
        return ranges


@dataclass(frozen=True)
class Fit:
    """The model a + logit p when `spread` is None; otherwise a + b·z, with z the standardised logit."""

    data: Recalibration
    exists: Number
    centre: float
    spread: float | None

    @property
    def value(self) -> Number:
        a, b = self._coefficients
        return a if self.spread is None else b / self.spread

    def standard_error(self) -> float:
        """The larger of the model's own and the sandwich estimate: the first fails on a wrong model, the second on
        a handful of events."""
        weighting, (a, b) = self.data.weighting, self._coefficients
        *_, aa, ab, bb = self._sums(a, b)
        inverse_row = (1 / aa, 0.0) if self.spread is None else np.array([-ab, aa]) / (aa * bb - ab**2)

        def squared_influence(logits: Floats, happened: NDArray[np.bool_]) -> Floats:
            z = self._standardised(logits)
            miss = 1 / (1 + np.exp(np.where(happened, 1, -1) * (a + b * z)))
            return (miss * (inverse_row[0] + inverse_row[1] * z)) ** 2

        sandwich = weighting.squared.sum(squared_influence, self.data.logits, self.data.happened)
        own = inverse_row[0 if self.spread is None else 1] * weighting.total / weighting.effective_size
        return np.sqrt(max(own, sandwich)) / (self.spread or 1.0)

    @cached_property
    def _coefficients(self) -> tuple[Number, Number]:
        """Newton's method. Probabilities of 0 or 1 make it overshoot, so steps are halved until they gain."""
        a = np.zeros(np.shape(self.exists))
        b = a + (self.spread is None)
        active, reach = np.array(self.exists), a + 1
        sums = self._sums(a, b)
        for _ in range(MOST_STEPS):
            step_a, step_b = self._newton_step(sums, a, b)
            done = active & (abs(step_a) + abs(step_b) < CONVERGED * (1 + abs(a) + abs(b)))
            a, b, active = np.where(done, a + step_a, a), np.where(done, b + step_b, b), active & ~done
            if not active.any():
                break
            trial_a, trial_b = a + reach * step_a, b + reach * step_b
            trial = self._sums(trial_a, trial_b)
            taken = active & (trial[0] <= sums[0] * (1 + 1e-12)) & np.isfinite(self._newton_step(trial, a, b)[0])
            a, b, sums = np.where(taken, trial_a, a), np.where(taken, trial_b, b), np.where(taken, trial, sums)
            reach = np.where(taken, 1.0, reach / 2)
        solved = self.exists & ~active
        return np.where(solved, a, np.nan)[()], np.where(solved, b, np.nan)[()]

    def _newton_step(self, sums: Floats, a: Number, b: Number) -> tuple[Number, Number]:
        _, whole_a, part_a, score_b, aa, ab, bb = sums
        score_a = whole_a + part_a
        if self.spread is None:
            step_a, step_b = score_a / aa, 0.0
        else:
            determinant = aa * bb - ab**2
            step_a, step_b = (bb * score_a - ab * score_b) / determinant, (aa * score_b - ab * score_a) / determinant
        shrink = np.minimum(1, (8 + abs(a) + abs(b)) / (abs(step_a) + abs(step_b)))
        return step_a * shrink, step_b * shrink

    def _standardised(self, logits: Floats) -> Floats:
        return logits if self.spread is None else (logits - self.centre) / self.spread

    def _sums(self, a: Number, b: Number) -> Floats:
        """The deviance, the score equations and the information."""

        def terms(logits: Floats, happened: NDArray[np.bool_]) -> Floats:
            z = self._standardised(logits)
            log_odds = per_cell(a) + per_cell(b) * z
            odds = np.exp(-abs(log_odds))
            tail = odds / (1 + odds)
            out = np.empty((7, *log_odds.shape))
            # A residual is kept as a whole number and a tail, or the tails of certain predictions would round away.
            out[1] = happened.astype(np.float64) - ~np.signbit(log_odds)
            out[2] = np.copysign(tail, log_odds)
            out[0] = np.log1p(odds) - out[1] * log_odds
            out[3] = (out[1] + out[2]) * z
            out[4] = tail * (1 - tail)
            out[5] = out[4] * z
            out[6] = out[5] * z
            return out

        return self.data.weighting.sum(terms, self.data.logits, self.data.happened)
