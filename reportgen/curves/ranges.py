"""Predicted against observed, part by part. Findings rest on these tables.

The parts are ranges of the prediction. In ranges of the observed value, even the true mean looks biased.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.curves.registry import CurveColumns, curve
from reportgen.curves.survival import calibration_of_risk_groups, ranges_of_risk
from reportgen.measures.probabilities import CLASS_PROBABILITIES, TOP_LABEL
from reportgen.measures.regression import POINT
from reportgen.predictions import Floats
from reportgen.statistics.arrays import Positions, RowValues, limits_below
from reportgen.statistics.bias_shape import Errors, p_value_of_shape
from reportgen.statistics.evidence import Evidence
from reportgen.statistics.linearised import Design
from reportgen.statistics.ordered import Ordered
from reportgen.statistics.ranges import SomeRows

FIFTHS, TENTHS = 5, 10
CASES_FOR_TENTHS = 200


def equal_shares(e: Evidence, values: Floats, count: int) -> CurveColumns:
    ordered = Ordered.of(values.copy(), e.weighting.mass)
    high = ordered.ends_of_equal_shares(count)
    return {"low": np.r_[ordered.values[0], high[:-1]], "high": high}


def rows_by_range(values: Floats, high: Floats) -> Iterator[Positions]:
    ranges = limits_below(values, high)
    return (np.flatnonzero(ranges == position) for position in range(len(high)))


def as_columns(lines: Sequence[dict[str, float]]) -> CurveColumns:
    return {name: np.array([line[name] for line in lines], float) for name in lines[0]}


@curve(POINT, lambda e: equal_shares(e, e.point, FIFTHS), for_findings=True)
def error_by_prediction(e: Evidence, low: Floats, high: Floats) -> CurveColumns:
    def line(rows: Positions) -> dict[str, float]:
        part, observed = SomeRows.of(e.predictions, rows), e.truth[rows]
        overshoot = e.point[rows] - observed
        bias = part.signed_mean(overshoot)
        means = {"observed": part.signed_mean(observed), "mae": part.mean(abs(overshoot)), "bias": bias}
        return {"cases": part.total, **means, **part.test_mean(overshoot, bias, e.options.confidence)._asdict()}

    table = as_columns([line(rows) for rows in rows_by_range(e.point, high)])
    errors = Errors.of(Design(e.predictions, e.weighting), e.truth, e.point)
    of_shape = p_value_of_shape(errors, np.r_[low[0], high], e.options.variance_power)
    return table | {"shape_p_value": np.full(len(high), of_shape)}


def _calibration(e: Evidence, part: SomeRows, probability: Floats, happened: RowValues) -> dict[str, float]:
    predicted, observed = part.mean(probability), part.mean(happened)
    tested = part.test_share(happened, observed, predicted, e.options.confidence)
    return {"cases": part.total, "predicted": predicted, "observed": observed, **tested._asdict()}


def _ranges_of_probability(e: Evidence) -> CurveColumns:
    if e.follow_up is not None:
        return ranges_of_risk(e)
    count = e.predictions.count
    cases = len(e.truth) if count is None else count.sum()
    return equal_shares(e, e.forecasts.probability, TENTHS if cases >= CASES_FOR_TENTHS else FIFTHS)


@curve(TOP_LABEL, _ranges_of_probability, for_findings=True)
def calibration_by_range(e: Evidence, low: Floats, high: Floats) -> CurveColumns:
    if e.follow_up is not None:
        return as_columns(calibration_of_risk_groups(e, high))
    probability, happened = e.forecasts
    lines = []
    for rows in rows_by_range(probability, high):
        lines.append(_calibration(e, SomeRows.of(e.predictions, rows), probability[rows], happened[rows]))
    return as_columns(lines)


@curve(CLASS_PROBABILITIES, lambda e: {"label": np.arange(e.class_count)}, for_findings=True)
def calibration_by_class(e: Evidence, label: Floats) -> CurveColumns:
    everyone = SomeRows.of(e.predictions, np.arange(len(e.truth)))
    return as_columns([_calibration(e, everyone, e.scores(k), e.truth == k) for k in map(int, label)])
