"""The body of the report. Each section answers one question, and is left out when the result has nothing for it."""

from collections.abc import Callable, Iterator
from functools import cache

from reportgen.lookup import badness
from reportgen.measures import MEASURES
from reportgen.report.blocks import Block, Cell, Heading, Paragraph
from reportgen.report.gallery import Gallery
from reportgen.report.series_tables import commonest_confusions, error_by_range, errors_by_distance, sweep_table
from reportgen.report.statements import rule_statement, threshold_statement
from reportgen.report.tables import Key, grid, measure_tables, remarks
from reportgen.report.wording import Wording, shortened
from reportgen.result import Group, Row

MOST_CLASSES, MOST_GROUPS = 15, 25
PER_CLASS = ("sensitivity", "precision", "specificity", "f1", "roc_auc", "roc_auc_rounding_bound", "average_precision")
GOALS = ("budget", "min_recall", "min_precision", "min_specificity", "cost_fp", "cost_fn")


@cache
def _baselines() -> set[str]:
    """Measures that stand beside another, and so need no row of their own in the body."""
    return {it.baseline for it in MEASURES.values() if isinstance(it.baseline, str)} - {"prevalence"}


def family_keys(words: Wording, family: str) -> list[Key]:
    rows = (row for row in words.result.measures if row.group is None and not isinstance(row.at, str))
    keys = list(dict.fromkeys((row.id, row.at) for row in rows if MEASURES[row.id].family == family))
    shown = {MEASURES[id].baseline for id, _ in keys}
    return [key for key in keys if key[0] not in _baselines() & shown]


def comparison(words: Wording, gallery: Gallery) -> Iterator[Block]:
    first, *others = words.result.models
    keys = [key for key in words.headlines if any(words.row(key[0], it, key[1], paired=True) for it in others)]
    if keys:
        yield Paragraph(words.texts("lead.comparison", first=shortened(first)))
        heads = [
            (Cell(words.name(*key), details=(words.texts(f"better.{MEASURES[key[0]].better}"),)), key) for key in keys
        ]
        across = [(words.texts("column.minus_first", model=shortened(model)), model) for model in others]
        yield from grid(
            words,
            words.texts("column.measure"),
            heads,
            across,
            lambda key, it: words.row(key[0], it, key[1], paired=True),
        )
        yield from gallery.wide("differences")


def classes(words: Wording, gallery: Gallery) -> Iterator[Block]:
    keys = family_keys(words, "classes")
    if keys or any(isinstance(row.at, str) for row in words.result.measures):
        statements = (threshold_statement(words, model, with_rule=False) for model in words.result.models)
        yield Paragraph(" ".join(dict.fromkeys(statements)))
        yield from measure_tables(words, keys)
        yield from gallery.in_pairs("confusion", "thresholds", "distance")
        for model in words.result.models:
            yield from _per_class(words, model)
            yield from commonest_confusions(words, model)
            yield from errors_by_distance(words, model)


def _per_class(words: Wording, model: str) -> Iterator[Block]:
    ids = [id for id in PER_CLASS if any(isinstance(row.at, str) for row in words.rows(id, model))]
    if not ids:
        return
    texts, labels = words.texts, words.result.classes
    caption = texts("table.per_class")
    if len(labels) > MOST_CLASSES:
        ranked = sorted(words.rows(ids[0], model), key=lambda row: (row.value is None, row.value or 0, row.high or 0))
        labels = [str(row.at) for row in ranked[:MOST_CLASSES]]
        caption = texts("table.worst_classes", shown=MOST_CLASSES, total=len(ranked), measure=words.name(ids[0]))
    sizes = _class_sizes(words, model)
    down = [(Cell(shortened(label), details=sizes.get(label, ())), label) for label in labels]
    across = [(words.name(id), id) for id in ids]
    caption = words.about(model, caption)
    yield from grid(
        words, texts("column.class"), down, across, lambda label, id: words.row(id, model, label), caption=caption
    )
    rows = [row for label in labels for id in ids if (row := words.row(id, model, label))]
    yield from remarks(words, rows, lambda row: words.name(row.id))


def _class_sizes(words: Wording, model: str) -> dict[str, tuple[str]]:
    if not (table := words.series("confusion", model)):
        return {}
    sizes = dict.fromkeys(words.result.classes, 0.0)
    for observed, cases in zip(table.places["observed"], table.values["cases"], strict=True):
        sizes[words.result.classes[int(observed)]] += cases or 0
    return {label: (words.texts("table.cases", cases=words.count(cases)),) for label, cases in sizes.items()}


def ranking(words: Wording, gallery: Gallery) -> Iterator[Block]:
    yield from measure_tables(words, family_keys(words, "ranking"))
    yield from gallery.with_twins("roc", "pr", "roc_classes", "pr_classes")
    yield from gallery.in_pairs("gains", "lift", "scores")


def probabilities(words: Wording, gallery: Gallery) -> Iterator[Block]:
    yield from measure_tables(words, family_keys(words, "probabilities"))
    yield from gallery.in_pairs("reliability", "probabilities")


def decisions(words: Wording, gallery: Gallery) -> Iterator[Block]:
    texts, settings = words.texts, words.settings
    if goals := [_goal(words, name) for name in GOALS if name in settings]:
        yield Paragraph(texts("lead.goals", goals="; ".join(goals)))
        statements = [threshold_statement(words, model, with_rule=False) for model in words.result.models]
        statements += [rule_statement(words, it) for it in words.result.decisions if it.source == "selected"]
        yield Paragraph(" ".join(dict.fromkeys(statements)))
    yield from measure_tables(words, family_keys(words, "decisions"))
    for model in words.result.models:
        yield from sweep_table(words, model)
    if "prevalence" in settings and words.rows("precision_at_prevalence", words.result.models[0]):
        yield Paragraph(texts("lead.prevalence"), "quiet")
    yield from gallery.in_pairs("ks", "decision_curve", "prevalence")


def _goal(words: Wording, name: str) -> str:
    value = str(words.settings[name])
    key = "goal.budget_share" if value.endswith("%") else f"goal.{name}"
    return words.texts(key, value=words.texts.exact(float(value.removesuffix("%"))))


def errors(words: Wording, gallery: Gallery) -> Iterator[Block]:
    yield from measure_tables(words, family_keys(words, "regression"))
    yield from gallery.with_twins("observed_predicted", "rec")


def residuals(words: Wording, gallery: Gallery) -> Iterator[Block]:
    yield from gallery.in_pairs("residuals", "residual_histogram", "error_by_range", "rroc")
    for model in words.result.models:
        yield from error_by_range(words, model)


def quantiles(words: Wording, gallery: Gallery) -> Iterator[Block]:
    yield from measure_tables(words, family_keys(words, "quantiles"))
    yield from gallery.in_pairs("coverage")


def groups(words: Wording, gallery: Gallery) -> Iterator[Block]:
    all_groups = words.result.groups
    for number, column in enumerate(dict.fromkeys(group.column for group in all_groups)):
        title = words.texts("section.by_column", column=shortened(column))
        yield Heading(title, f"groups-{number}", level=2)
        yield from gallery.wide(f"forest-{number}", "forest", labelled=False)
        for model in words.result.models:
            yield from _group_table(words, model, [group for group in all_groups if group.column == column])


def _group_head(words: Wording, group: Group) -> Cell:
    sizes = [words.texts("understood.rows", rows=group.rows)]
    sizes += [words.texts("table.cases", cases=words.count(group.cases))] if group.cases != group.rows else []
    return Cell(shortened(group.label), details=tuple(sizes))


def _group_table(words: Wording, model: str, groups: list[Group]) -> Iterator[Block]:
    keys, caption = [key for key in words.headlines if not MEASURES[key[0]].selects], words.texts("table.groups")
    if not keys:
        return

    def row_at(group: Group, key: Key) -> Row | None:
        return words.row(key[0], model, key[1], group=group.name)

    if len(groups) > MOST_GROUPS:
        caption = words.texts("table.worst_groups", shown=MOST_GROUPS, total=len(groups), measure=words.name(*keys[0]))
        groups = sorted(groups, key=lambda group: -badness(row_at(group, keys[0])))[:MOST_GROUPS]
    down, across = [(_group_head(words, group), group) for group in groups], [(words.name(*key), key) for key in keys]
    yield from grid(words, shortened(groups[0].column), down, across, row_at, caption=words.about(model, caption))
    rows = [row for group in groups for key in keys if (row := row_at(group, key))]
    yield from remarks(words, rows, lambda row: f"{words.name(row.id, row.at)} ({row.group})")


SECTIONS: tuple[Callable[[Wording, Gallery], Iterator[Block]], ...] = (
    *(comparison, classes, ranking, probabilities, decisions),
    *(errors, residuals, quantiles, groups),
)
