"""The sections that a task can list in tasks.py. Each answers one question, and is left out when it has no block."""

from collections.abc import Iterator

from reportgen.lookup import Lookup, MeasureAt
from reportgen.measures import MEASURES
from reportgen.report.amounts import amounts, caveat_on_errors
from reportgen.report.blocks import Block, Cell, Paragraph
from reportgen.report.follow_up import numbers_at_risk, risk_groups
from reportgen.report.gallery import Gallery
from reportgen.report.series_tables import (
    commonest_confusions,
    error_by_prediction,
    error_by_range,
    errors_by_distance,
    sweep_table,
)
from reportgen.report.statements import goals_of, rule_statement, threshold_statement
from reportgen.report.tables import grid, measure_tables, remarks
from reportgen.texts import Shown
from reportgen.wording import Wording, shortened

MOST_CLASSES = 15
PER_CLASS = ("sensitivity", "precision", "specificity", "f1", "roc_auc", "roc_auc_rounding_bound", "average_precision")


def _family_tables(lookup: Lookup, words: Wording, family: str) -> Iterator[Block]:
    keys = [key for key in lookup.overall if MEASURES[key.id].family == family and lookup.shows(key.id)]
    return measure_tables(lookup, words, [key for key in keys if key.id not in lookup.baselines])


def _threshold_statements(lookup: Lookup, words: Wording) -> list[str]:
    statements = (threshold_statement(lookup, words, model, with_rule=False) for model in lookup.featured_models)
    return list(dict.fromkeys(statements))


def classes(lookup: Lookup, words: Wording, gallery: Gallery) -> Iterator[Block]:
    tables = list(_family_tables(lookup, words, "classes"))
    if not tables and not any(isinstance(row.at, str) and row.id in PER_CLASS for row in lookup.result.measures):
        return
    yield Paragraph(" ".join(_threshold_statements(lookup, words)))
    yield from tables
    yield from gallery.in_pairs("confusion", "thresholds", "distance")
    for model in lookup.featured_models:
        yield from _per_class(lookup, words, model)
        yield from commonest_confusions(lookup, words, model)
        yield from errors_by_distance(lookup, words, model)


def _per_class(lookup: Lookup, words: Wording, model: str) -> Iterator[Block]:
    ids = [id for id in PER_CLASS if any(isinstance(row.at, str) for row in lookup.rows(id, model))]
    if not ids:
        return
    texts, labels = words.texts, lookup.result.classes
    caption = texts("table.per_class")
    if len(labels) > MOST_CLASSES:
        ranked = sorted(lookup.rows(ids[0], model), key=lambda row: (row.value is None, row.value or 0, row.high or 0))
        labels = [str(row.at) for row in ranked[:MOST_CLASSES]]
        caption = texts("table.worst_classes", shown=MOST_CLASSES, total=len(ranked), measure=words.name(ids[0]))
    sizes = _class_sizes(lookup, model)

    def head(label: str) -> Cell:
        if not sizes:
            return Cell(shortened(label))
        size = Shown(texts("table.cases", cases=words.count(sizes[label])), cases=sizes[label])
        return Cell(shortened(label), details=(size,))

    yield from grid(
        lookup,
        words,
        texts("column.class"),
        down={label: head(label) for label in labels},
        across={id: words.name(id) for id in ids},
        row_at=lambda label, id: lookup.row(id, model, label),
        caption=words.about(model, caption),
    )
    rows = [row for label in labels for id in ids if (row := lookup.row(id, model, label))]
    yield from remarks(lookup, words, rows, lambda row: words.name(row.id))


def _class_sizes(lookup: Lookup, model: str) -> dict[str, float]:
    table, labels = lookup.series("confusion", model), lookup.result.classes
    if table is None:
        return {}
    sizes = dict.fromkeys(labels, 0.0)
    for observed, cases in zip(table.places["observed"], table.values["cases"], strict=True):
        sizes[labels[int(observed)]] += cases or 0
    return sizes


def ranking(lookup: Lookup, words: Wording, gallery: Gallery) -> Iterator[Block]:
    yield from _family_tables(lookup, words, "ranking")
    yield from gallery.with_twins("roc", "pr", "roc_classes", "pr_classes")
    yield from gallery.in_pairs("gains", "lift", "scores")


def probabilities(lookup: Lookup, words: Wording, gallery: Gallery) -> Iterator[Block]:
    yield from _family_tables(lookup, words, "probabilities")
    # In the short report the reliability diagram has a free place beside it, which the decision curve takes.
    yield from gallery.in_pairs(
        "smooth_calibration", "reliability", "probabilities" if lookup.full else "decision_curve"
    )


def decisions(lookup: Lookup, words: Wording, gallery: Gallery) -> Iterator[Block]:
    result, texts = lookup.result, words.texts
    if goals := list(goals_of(result.settings, texts)):
        yield Paragraph(texts("lead.goals", goals="; ".join(goals)))
        rules = [rule_statement(result.settings, texts, it) for it in result.decisions if it.source == "selected"]
        yield Paragraph(" ".join([*_threshold_statements(lookup, words), *dict.fromkeys(rules)]))
    yield from _family_tables(lookup, words, "decisions")
    yield from measure_tables(lookup, words, [MeasureAt("peak_alerts"), MeasureAt("budget_overruns")])
    for model in lookup.featured_models:
        yield from gallery.wide("queue", at=result.models.index(model))
    if goals or lookup.full or len(result.models) == 1:
        for model in lookup.featured_models:
            yield from sweep_table(lookup, words, model)
    if lookup.rows("precision_at_prevalence", result.models[0]):
        yield Paragraph(texts("lead.prevalence"), "quiet")
    curves = ("ks", "decision_curve", "prevalence") if lookup.full else ("prevalence",)
    yield from gallery.in_pairs(*curves)


def errors(lookup: Lookup, words: Wording, gallery: Gallery) -> Iterator[Block]:
    yield from _family_tables(lookup, words, "regression")
    yield from caveat_on_errors(lookup, words)
    yield from gallery.with_twins("observed_predicted", "rec")


def residuals(lookup: Lookup, words: Wording, gallery: Gallery) -> Iterator[Block]:
    yield from gallery.in_pairs("residuals", "residual_histogram", "error_by_prediction", "error_by_range", "rroc")
    for model in lookup.featured_models:
        if lookup.full or not lookup.series("oe_by_decile", model):  # which says the same, and more finely
            yield from error_by_prediction(lookup, words, model)
        yield from error_by_range(lookup, words, model)


def quantiles(lookup: Lookup, words: Wording, gallery: Gallery) -> Iterator[Block]:
    yield from _family_tables(lookup, words, "quantiles")
    yield from gallery.in_pairs("coverage")


def time_to_event(lookup: Lookup, words: Wording, gallery: Gallery) -> Iterator[Block]:
    yield from _family_tables(lookup, words, "survival")
    yield from gallery.with_twins("kaplan_meier")
    for model in lookup.featured_models:
        yield from numbers_at_risk(lookup, words, model)


def ranking_at_horizon(lookup: Lookup, words: Wording, gallery: Gallery) -> Iterator[Block]:
    tables, horizon = list(_family_tables(lookup, words, "ranking")), lookup.result.settings.horizon
    if tables and horizon is not None:
        yield Paragraph(words.texts("lead.censoring_weights", horizon=words.texts.exact(horizon)))
        yield from tables
        yield from gallery.with_twins("roc")
        yield from gallery.in_pairs("pr", "gains", "lift", "scores")


def risks_at_horizon(lookup: Lookup, words: Wording, gallery: Gallery) -> Iterator[Block]:
    yield from probabilities(lookup, words, gallery)
    for model in lookup.featured_models:
        yield from risk_groups(lookup, words, model)


def alerts_at_horizon(lookup: Lookup, words: Wording, gallery: Gallery) -> Iterator[Block]:
    """A cut at 0.5 that nobody chose gets only its values."""
    if lookup.result.settings.horizon is None:
        return
    if lookup.full or lookup.has_chosen_threshold:
        yield from classes(lookup, words, gallery)
        yield from decisions(lookup, words, gallery)
    elif lookup.cuts_by_default:
        yield Paragraph(" ".join(_threshold_statements(lookup, words)))
        yield from _family_tables(lookup, words, "classes")
        yield from _family_tables(lookup, words, "decisions")
        yield from gallery.in_pairs("prevalence")


SECTIONS = {
    it.__name__: it
    for it in (
        *(classes, ranking, probabilities, decisions, amounts, errors, residuals, quantiles),
        *(time_to_event, ranking_at_horizon, risks_at_horizon, alerts_at_horizon),
    )
}
