"""What each figure shows, read from its chart."""

import numpy as np
import pytest
from figures.figure_cases import CASES, case, scored

from reportgen.figures import charts_of
from reportgen.lookup import Lookup
from reportgen.texts import Texts

OF_SCORES = {"key", "roc", "pr", "gains", "lift", "ks-0", "thresholds-0"}
OF_PROBABILITIES = {"reliability", "probabilities", "decision_curve"}
OF_LABELS = {"key", "confusion-0", "prevalence"}
OF_POINTS = {"key", "observed_predicted-0", "residuals-0", "residual_histogram", "rec", "rroc", "error_by_range"}


def charts(name):
    return charts_of(case(name) if isinstance(name, str) else name, Texts())


def points(mark):
    pairs = zip(np.asarray(mark.x, float).round(6).tolist(), np.asarray(mark.y, float).round(6).tolist(), strict=True)
    return list(dict.fromkeys(pairs))


def marks(chart, kind):
    return [mark for mark in chart.panels[0].marks if mark.kind == kind and len(mark.x)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("binary", OF_SCORES | OF_PROBABILITIES | OF_LABELS),
        ("labels", OF_LABELS),
        ("nothing_fits", OF_SCORES | OF_PROBABILITIES),
        ("chosen_measures", set()),
        ("one_class", {"key", "confusion-0", "thresholds-0"} | OF_PROBABILITIES),
        ("multiclass", {"key", "confusion-0", "roc_classes-0", "pr_classes-0", "reliability", "probabilities"}),
        ("regression", OF_POINTS | {"coverage"}),
        ("quantiles", {"key", "coverage"}),
        (
            "mixed_models",
            {"roc", "pr", "gains", "lift", "scores-1", "confusion-1", "differences", "forest-0"}
            | OF_PROBABILITIES
            | OF_LABELS,
        ),
    ],
)
def test_a_result_gets_the_figures_that_it_supports(name, expected):
    assert set(charts(name)) == expected


@pytest.mark.parametrize("name", CASES)
def test_no_panel_is_empty(name):
    for figure, chart in charts(name).items():
        for panel in chart.panels:
            placed = [np.asarray(mark.x, float) + np.asarray(mark.y, float) for mark in panel.marks]
            assert panel.notes or any(np.isfinite(it).any() for it in placed), figure


def test_ties_are_crossed_diagonally_in_roc_and_by_steps_in_pr():
    drawn = charts(scored([1, 1, 0, 0], [0.9, 0.6, 0.6, 0.1]))
    assert points(marks(drawn["roc"], "line")[0]) == [(0, 0), (0, 0.5), (0.5, 1), (1, 1)]
    assert points(marks(drawn["roc"], "points")[0]) == [(0.5, 1)]
    curve, baseline = marks(drawn["pr"], "line")
    assert points(curve) == [(0, 1), (0.5, 1), (0.5, 0.666667), (1, 0.666667), (1, 0.5)]
    assert baseline.y == [0.5, 0.5]


@pytest.mark.parametrize("sign", [1, -1])
def test_a_rate_holds_until_the_threshold_reaches_the_next_score(sign):
    result = scored([1, 1, 0], [sign * 9, sign * 6, sign * 2], lower_is_positive=sign < 0)
    sensitivity = marks(charts(result)["thresholds-0"], "line")[0]
    assert points(sensitivity) == [(sign * 9, 0.5), (sign * 6, 0.5), (sign * 6, 1), (sign * 2, 1)]


def test_the_ks_bar_is_as_long_as_the_measure():
    low, high = marks(charts("binary")["ks-0"], "line")[-1].y
    assert high - low == pytest.approx(Lookup(case("binary")).value("ks", "m"))


def test_confusion_has_observed_classes_as_rows_with_their_shares():
    panel = charts(scored([1, 1, 1, 1, 0], [0.9, 0.9, 0.9, 0.1, 0.1]))["confusion-0"].panels[0]
    cells = {}
    for note in panel.notes:
        cells.setdefault((panel.y.ticks[round(note.y)], panel.x.ticks[round(note.x)]), []).append(note.text)
    assert cells == {
        ("yes", "yes"): ["3", "75%"],
        ("yes", "no"): ["1", "25%"],
        ("no", "yes"): ["0"],
        ("no", "no"): ["1", "100%"],
    }


def test_many_classes_show_the_commonest_confusion_and_the_worst_sensitivities():
    result, drawn = case("thousand_classes"), charts("thousand_classes")
    table = Lookup(result).series("confusion", "m")
    cells = zip(table.values["cases"], table.places["observed"], table.places["predicted"], strict=True)
    _, *pair = max((cell for cell in cells if cell[1] != cell[2]), key=lambda cell: cell[0])
    shown = set(drawn["confusion-0"].panels[0].x.ticks.values())
    assert len(shown) == 12
    assert {result.classes[int(k)] for k in pair} <= shown
    found = sorted(row.value for row in Lookup(result).rows("sensitivity", "m") if row.value is not None)
    assert list(marks(drawn["key"], "points")[0].x) == found[:12]


def forest_parts(name):
    return [chart for key, chart in charts(name).items() if key.startswith("forest-0")]


def test_a_forest_shows_the_worst_groups_beside_their_own_labels():
    result, parts = case("many_groups"), forest_parts("many_groups")
    rows = [(Lookup(result).row("roc_auc", "m", group=group.name), group) for group in result.groups]
    worst = sorted((it for it in rows if it[0].value is not None), key=lambda it: it[0].value)[:25]
    labels = [label for part in parts for label in part.panels[0].y.ticks.values()]
    assert labels == [f"{group.label} (n = {group.rows})" for _, group in worst]
    assert [x for part in parts for x in marks(part, "points")[0].x] == [row.value for row, _ in worst]
    assert parts[0].panels[0].x == parts[1].panels[0].x
    assert list(marks(parts[0], "line")[-1].x[:2]) == [worst[0][0].low, worst[0][0].high]


def test_an_undefined_group_is_marked():
    panels = [part.panels[0] for part in forest_parts("six_models")]
    assert [(it.y.ticks[note.y][-7:], note.text) for it in panels for note in it.notes] == [("(n = 1)", "undefined")]


def test_differences_are_from_the_first_model():
    lookup = Lookup(case("two_models"))
    expected = lookup.value("roc_auc", "forest") - lookup.value("roc_auc", "logistic")
    assert marks(charts("two_models")["differences"], "points")[0].x == pytest.approx([expected])


def test_residuals_are_observed_minus_predicted_and_the_rroc_point_is_the_models():
    drawn = charts("counted")
    assert {it for mark in marks(drawn["residuals-0"], "specks") for it in points(mark)} == {
        (2, -1),
        (2, 0),
        (5, -2),
        (3, 1),
    }
    assert points(marks(drawn["rroc"], "points")[0]) == [(201, -1000)]


def test_the_lightest_shade_covers_exactly_the_filled_cells():
    cells = {name: np.array(it) for name, it in Lookup(case("dense")).series("density", "m").places.items()}
    lightest = marks(charts("dense")["observed_predicted-0"], "area")[0]
    x, y = lightest.x.reshape(-1, 5), lightest.y.reshape(-1, 5)
    area = (cells["x_high"] - cells["x_low"]) @ (cells["y_high"] - cells["y_low"])
    assert (x[:, 1] - x[:, 0]) @ (y[:, 2] - y[:, 0]) == pytest.approx(area)
