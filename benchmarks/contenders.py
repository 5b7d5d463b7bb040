"""One contender on one job, in its own process and environment. speed.py runs this.

Each function takes the table, prepares the input that its library likes best, and returns the work to be timed.
"""

import json
import sys
import time
from functools import partial

import data
import numpy as np

BINARY_PANEL = (
    *("roc_auc", "average_precision", "ks", "brier", "log_loss"),
    *("accuracy", "balanced_accuracy", "precision", "sensitivity", "f1", "mcc", "kappa"),
)
VALUES_PANEL = ("mse", "rmse", "mae", "medae", "max_error", "r2", "mape", "rmsle")
CLASSES_PANEL = ("accuracy", "balanced_accuracy", "f1_macro", "mcc", "kappa", "log_loss", "brier", "roc_auc_macro")
GROUP_PANEL = ("roc_auc", "average_precision", "brier", "log_loss", "accuracy", "f1")


def reportgen(table, ids, **options):
    from reportgen import evaluate

    def work():
        evaluation = evaluate(
            table, measures=ids, weight="w" if "w" in table else None, **{"intervals": False} | options
        )
        if options.get("intervals"):
            return {"low": evaluation.row(ids[0]).low, "high": evaluation.row(ids[0]).high}
        rows = [row for row in evaluation.result.measures if bool(row.group) == ("by" in options)]
        return {id: float(np.mean([row.value for row in rows if row.id == id and row.value is not None])) for id in ids}

    return work


def scikit_learn(table, ids):
    from sklearn import metrics as sk

    y, w = np.asarray(table["y_true"]), {"sample_weight": np.asarray(table["w"]) if "w" in table else None}
    columns = [name for name in table if name.startswith("prob_")]
    p = (
        np.column_stack([table[it] for it in columns])
        if columns
        else np.asarray(table.get("y_score", table.get("y_pred")))
    )

    def work():
        label = p.argmax(axis=1) if columns else (p >= 0.5).astype(np.int64)
        measures = {
            "roc_auc": lambda: sk.roc_auc_score(y, p, **w),
            "roc_auc_macro": lambda: sk.roc_auc_score(y, p, multi_class="ovr", **w),
            "average_precision": lambda: sk.average_precision_score(y, p, **w),
            "ks": lambda: -np.subtract(*sk.roc_curve(y, p, **w)[:2]).min(),
            "brier": lambda: sk.brier_score_loss(y, p, **w),
            "log_loss": lambda: sk.log_loss(y, p, **w),
            "accuracy": lambda: sk.accuracy_score(y, label, **w),
            "balanced_accuracy": lambda: sk.balanced_accuracy_score(y, label, **w),
            "precision": lambda: sk.precision_score(y, label, **w),
            "sensitivity": lambda: sk.recall_score(y, label, **w),
            "f1": lambda: sk.f1_score(y, label, **w),
            "f1_macro": lambda: sk.f1_score(y, label, average="macro", **w),
            "mcc": lambda: sk.matthews_corrcoef(y, label, **w),
            "kappa": lambda: sk.cohen_kappa_score(y, label, **w),
            "mse": lambda: sk.mean_squared_error(y, p, **w),
            "rmse": lambda: sk.root_mean_squared_error(y, p, **w),
            "mae": lambda: sk.mean_absolute_error(y, p, **w),
            "medae": lambda: sk.median_absolute_error(y, p, **w),
            "max_error": lambda: sk.max_error(y, p),
            "r2": lambda: sk.r2_score(y, p, **w),
            "mape": lambda: 100 * sk.mean_absolute_percentage_error(y, p, **w),
            "rmsle": lambda: sk.root_mean_squared_log_error(y, p, **w),
        }
        return {id: float(measures[id]()) for id in ids}

    return work


def scikit_learn_by_group(table, ids):
    import pandas as pd

    frame = pd.DataFrame(table)
    return lambda: (
        frame.groupby("site")
        .apply(lambda it: pd.Series(scikit_learn(it, ids)()), include_groups=False)
        .mean()
        .to_dict()
    )


def rapidstats(table, ids):
    """It has no log loss or kappa, and its KS and Brier score take no weights: it is let off those."""
    from rapidstats import metrics

    y, p, w = table["y_true"].astype(bool), table["y_score"], table.get("w")

    def work():
        found = {"roc_auc": metrics.roc_auc(y, p, w)}
        if len(ids) > 1:
            cells = metrics.confusion_matrix(y, p >= 0.5, sample_weight=w)
            found |= {"accuracy": cells.acc, "precision": cells.precision, "sensitivity": cells.tpr, "mcc": cells.mcc}
            found |= {"average_precision": metrics.average_precision(y, p, w)}
            found |= {"ks": metrics.max_ks(y, p), "brier": metrics.brier_loss(y, p)} if w is None else {}
        return found

    return work


def rapidstats_bootstrap(table, ids):
    from rapidstats import Bootstrap

    y = table["y_true"].astype(bool)

    def work():
        low, _, high = Bootstrap(1000, seed=1).average_precision(y, table["y_score"], table.get("w"))
        return {"low": low, "high": high}

    return work


def scors(table, ids):
    import scors

    y = table["y_true"].astype(np.uint8)
    return lambda: {"roc_auc": scors.roc_auc(y, table["y_score"], table.get("w"))}


def polars_ds(table, ids):
    import polars as pl
    import polars_ds as pds

    frame = pl.DataFrame(table).with_columns(pl.col("y_true").cast(pl.UInt32))
    return None if "w" in table else lambda: {"roc_auc": frame.select(pds.query_roc_auc("y_true", "y_score")).item()}


AUC_PEERS = {"rapidstats": rapidstats, "scors": scors, "polars-ds": polars_ds}
SCIKIT_LEARN = {"scikit-learn": scikit_learn}
# The data, the measures, our options, and the peers.
JOBS = {
    "AUC, 1M rows": (partial(data.binary, 10**6), ("roc_auc",), {}, AUC_PEERS),
    "AUC, 10M rows": (partial(data.binary, 10**7), ("roc_auc",), {}, AUC_PEERS),
    "binary panel, 1M rows": (partial(data.binary, 10**6), BINARY_PANEL, {}, SCIKIT_LEARN | {"rapidstats": rapidstats}),
    "bootstrap of AP, 100k rows": (
        partial(data.binary, 10**5),
        ("average_precision",),
        {"intervals": True},
        {"rapidstats": rapidstats_bootstrap},
    ),
    "regression panel, 1M rows": (partial(data.values, 10**6), VALUES_PANEL, {}, SCIKIT_LEARN),
    "10-class panel, 1M rows": (partial(data.classes, 10**6), CLASSES_PANEL, {}, SCIKIT_LEARN),
    "1,000 groups, 1M rows": (
        partial(data.binary, 10**6, groups=1000),
        GROUP_PANEL,
        {"by": "site"},
        {"scikit-learn": scikit_learn_by_group},
    ),
}


def best_time(work, seconds=1.5):
    """The best of as many runs as fit, and of two unless one is long, so that the first can warm up."""
    times = []
    while sum(times) < seconds or (len(times) < 2 and sum(times) < 10):
        start = time.perf_counter()
        found = work()
        times.append(time.perf_counter() - start)
    return min(times), found


def evidently_report(source, output):
    import pandas as pd
    from evidently import BinaryClassification, DataDefinition, Dataset, Report
    from evidently.presets import ClassificationPreset

    task = BinaryClassification(target="y_true", prediction_probas="y_score")
    dataset = Dataset.from_pandas(pd.read_csv(source), data_definition=DataDefinition(classification=[task]))
    snapshot = Report([ClassificationPreset()]).run(dataset)
    snapshot.save_html(output)
    return next(it["value"] for it in snapshot.dict()["metrics"] if it["metric_name"].startswith("RocAuc"))


if __name__ == "__main__":
    if sys.argv[1] == "evidently":
        print(evidently_report(*sys.argv[2:]))
    else:
        contender, job, variant, seed = sys.argv[1:]
        make, ids, options, peers = JOBS[job]
        work = (partial(reportgen, **options) if contender == "reportgen" else peers[contender])(
            make(variant, int(seed)), ids
        )
        print(json.dumps(work and best_time(work)))
