"""From a file or a table to validated predictions."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Model, Predictions, Reading, Source

__all__ = ["read_predictions"]


def read_predictions(source: Any, options: Options, *, fingerprint: bool = True) -> Reading:
    """Read a clean table of binary predictions."""
    origin = Source("predictions", type(source).__name__, None)
    if isinstance(source, str | Path):
        from pyarrow import csv

        content = Path(source).read_bytes()
        origin = Source("predictions", Path(source).name, hashlib.sha256(content).hexdigest() if fingerprint else None)
        source = csv.read_csv(source).to_pydict()
    names = list(getattr(source, "column_names", None) or getattr(source, "columns", source))

    def first(*plain: str) -> list[str]:
        return [name for name in plain if name in names][:1]

    def numbers(name: str) -> Any:
        return np.asarray(source[name], dtype=np.float64)

    truth = [options.truth] if options.truth else first("y_true", "target", "truth", "y")
    scores = list(options.score) or first("y_score", "score", "prediction")
    labels = list(options.predicted) or ([] if options.score else first("y_pred", "predicted"))
    if not truth or not (scores or labels) or not {*truth, *scores, *labels} <= {*names}:
        raise InputError(f"Name the columns with --truth and --score. The columns are {names}.")
    positive = options.positive or "1"
    negative = {str(it) for it in np.unique(source[truth[0]])} - {positive} or {"0"}
    if len(negative) > 1:
        raise InputError(f"Name the positive class with --positive. The classes are {sorted(negative)}.")

    def codes(name: str) -> Any:
        return (np.asarray(source[name]).astype(str) == positive).astype(np.int8)

    def scored(name: str) -> Model:
        score = numbers(name)
        as_score = options.lower_is_positive or options.score_kind == "score"
        label = codes(labels[0]) if len(scores) == len(labels) == 1 else None
        return Model(name, score, (), bool(not as_score and score.min() >= 0 and score.max() <= 1), label)

    models = [scored(name) for name in scores] or [Model(name, label=codes(name)) for name in labels]
    weight, count = (numbers(name) if name else None for name in (options.weight, options.count))
    predictions = Predictions("binary", codes(truth[0]), (*negative, positive), tuple(models), weight, count)
    return Reading(predictions, (origin,), {"truth": truth, "score": scores, "predicted": labels})
