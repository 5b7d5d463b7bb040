"""Every measure that scikit-learn has too, on seeded inputs with ties, with and without weights."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, logit, softmax
from sklearn import metrics as sk
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from reportgen import evaluate

# The last size spans several chunks, and is sorted in threads.
pytestmark = pytest.mark.parametrize(
    ("seed", "rows", "weighted"),
    [(1, 60, False), (2, 60, True), (3, 900, False), (4, 900, True), (5, 210_000, False), (6, 70_000, True)],
)


def compare(evaluation, expected):
    for key, wanted in expected.items():
        id, at = key if isinstance(key, tuple) else (key, None)
        assert evaluation.value(id, at=at) == approx(wanted, rel=1e-9, abs=1e-9), key


def shared_by_classifiers(y, label, w):
    return {
        "accuracy": sk.accuracy_score(y, label, **w),
        "error_rate": sk.zero_one_loss(y, label, **w),
        "balanced_accuracy": sk.balanced_accuracy_score(y, label, **w),
        "kappa": sk.cohen_kappa_score(y, label, **w),
        "mcc": sk.matthews_corrcoef(y, label, **w),
    }


def test_binary(seed, rows, weighted):
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < 0.4).astype(int)
    p = expit(rng.normal(size=rows) + 1.5 * y - 0.8).round(2 if rows < 1000 else 6).clip(0.01, 0.99)
    weight = rng.lognormal(size=rows) if weighted else None
    w, label = {"sample_weight": weight}, (p >= 0.5).astype(int)
    evaluation = evaluate(truth=y, score=p, weight=weight, max_fpr=0.3, intervals=False)
    fpr, tpr, _ = sk.roc_curve(y, p, **w)
    precision, recall, _ = sk.precision_recall_curve(y, p, **w)
    rescaled, least = sk.roc_auc_score(y, p, max_fpr=0.3, **w), 0.3**2 / 2
    brier = sk.brier_score_loss(y, p, **w)
    compare(
        evaluation,
        shared_by_classifiers(y, label, w)
        | dict(zip(("tn", "fp", "fn", "tp"), sk.confusion_matrix(y, label, **w).ravel(), strict=True))
        | {
            "sensitivity": sk.recall_score(y, label, **w),
            "specificity": sk.recall_score(y, label, pos_label=0, **w),
            "precision": sk.precision_score(y, label, **w),
            "npv": sk.precision_score(y, label, pos_label=0, **w),
            "f1": sk.f1_score(y, label, **w),
            ("f_beta", 2): sk.fbeta_score(y, label, beta=2, **w),
            "youden_j": sk.balanced_accuracy_score(y, label, adjusted=True, **w),
            "roc_auc": sk.roc_auc_score(y, p, **w),
            ("partial_auc", 0.3): least + (2 * rescaled - 1) * (0.3 - least),
            "ks": (tpr - fpr).max(),
            "average_precision": sk.average_precision_score(y, p, **w),
            "pr_auc_trapezoid": sk.auc(recall, precision),
            "brier": brier,
            "log_loss": sk.log_loss(y, p, **w),
            "brier_miscalibration": brier - sk.brier_score_loss(y, IsotonicRegression().fit(p, y, **w).predict(p), **w),
        },
    )
    fit = LogisticRegression(C=1e15, solver="newton-cholesky", tol=1e-12).fit(logit(p)[:, None], y, **w)
    assert evaluation["calibration_slope"] == approx(fit.coef_[0, 0], abs=1e-6)


def test_more_classes(seed, rows, weighted):
    rng = np.random.default_rng(seed)
    y = rng.choice(4, rows, p=[0.4, 0.25, 0.2, 0.15])
    p = softmax((rng.normal(size=(rows, 4)) + 1.5 * np.eye(4)[y]).round(), axis=1)
    weight = rng.lognormal(size=rows) if weighted else None
    w, label = {"sample_weight": weight}, p.argmax(axis=1)
    evaluation = evaluate(truth=y, score=p, weight=weight, task="ordinal", intervals=False)
    scorers = {"precision": sk.precision_score, "sensitivity": sk.recall_score, "f1": sk.f1_score}
    compare(
        evaluation,
        shared_by_classifiers(y, label, w)
        | {
            f"{id}_{how}": it(y, label, average=how, **w)
            for id, it in scorers.items()
            for how in ("macro", "weighted", "micro")
        }
        | {(id, "2"): it(y, label, average=None, **w)[2] for id, it in scorers.items()}
        | {f"kappa_{how}": sk.cohen_kappa_score(y, label, weights=how, **w) for how in ("linear", "quadratic")}
        | {
            f"roc_auc_{how}": sk.roc_auc_score(y, p, multi_class="ovr", average=how, **w)
            for how in ("macro", "weighted")
        }
        | ({} if weighted else {"roc_auc_hand_till": sk.roc_auc_score(y, p, multi_class="ovo")})
        | {
            ("average_precision", "1"): sk.average_precision_score(y == 1, p[:, 1], **w),
            "log_loss": sk.log_loss(y, p, **w),
            "brier": sk.brier_score_loss(y, p, **w),
        },
    )


def test_regression(seed, rows, weighted):
    rng = np.random.default_rng(seed)
    y = rng.gamma(9, 2, rows).round(1)
    point = abs(y + rng.normal(size=rows) * 3).round(1)
    weight = rng.lognormal(size=rows) if weighted else None
    w, table = {"sample_weight": weight}, {"y_true": y, "y_pred": point} | ({"w": weight} if weighted else {})
    compare(
        evaluate(
            table, quantile={0.8: "y_pred"}, predicted="y_pred", weight="w" if weighted else None, intervals=False
        ),
        {
            "mse": sk.mean_squared_error(y, point, **w),
            "rmse": sk.root_mean_squared_error(y, point, **w),
            "mae": sk.mean_absolute_error(y, point, **w),
            "medae": sk.median_absolute_error(y, point, **w),
            "max_error": sk.max_error(y, point),
            "r2": sk.r2_score(y, point, **w),
            "mape": 100 * sk.mean_absolute_percentage_error(y, point, **w),
            "rmsle": sk.root_mean_squared_log_error(y, point, **w),
            ("pinball", 0.8): sk.mean_pinball_loss(y, point, alpha=0.8, **w),
        },
    )
