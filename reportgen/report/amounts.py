"""The section on predicted counts and costs, and what page one says of them."""

from collections.abc import Iterator

from reportgen.lookup import Lookup, MeasureAt
from reportgen.options.values import NAMED_FAMILIES, variance_power
from reportgen.report.blocks import Block, Cell, Paragraph, TableBlock
from reportgen.report.gallery import Gallery
from reportgen.report.series_tables import number_or_undefined, range_in_words, series_table
from reportgen.report.tables import measure_tables
from reportgen.texts import Texts
from reportgen.wording import Wording, some

MEASURES = ("deviance", "deviance_explained", "oe_ratio", "lorenz_gini")


def amounts(lookup: Lookup, words: Wording, gallery: Gallery) -> Iterator[Block]:
    yield from measure_tables(lookup, words, [MeasureAt(id) for id in MEASURES])
    yield from gallery.in_pairs("oe_by_decile", "lorenz")
    for model in lookup.featured_models:
        yield from _by_decile(lookup, words, model)
    yield from gallery.in_pairs("double_lift")


def _by_decile(lookup: Lookup, words: Wording, model: str) -> Iterator[TableBlock]:
    if not (series := lookup.series("oe_by_decile", model)):
        return
    rows = []
    for position, (low, high) in enumerate(zip(series.places["low"], series.places["high"], strict=True)):
        at = {name: column[position] for name, column in series.values.items()}
        lower, upper = at["lower"], at["upper"]
        rows.append(
            [
                Cell(words.count(position + 1)),
                Cell(range_in_words(words, low, high)),
                Cell(words.count(at["cases"] or 0)),
                *(Cell(number_or_undefined(words, at[name])) for name in ("predicted", "observed", "ratio")),
                Cell("" if lower is None or upper is None else range_in_words(words, lower, upper), "quiet"),
            ]
        )
    size = "exposure" if lookup.result.settings.exposure else "cases"
    titles = ("tenth", "predicted", size, "predicted_mean", "observed_mean", "oe_ratio", "oe_interval")
    yield series_table(words, series, words.texts("table.oe_by_decile"), titles, rows, (0, 1))


def caveat_on_errors(lookup: Lookup, words: Wording) -> Iterator[Paragraph]:
    if lookup.has_amounts and lookup.rows("mae", lookup.result.models[0]):
        yield Paragraph(words.texts("lead.mae_of_amounts"), "quiet")


def amount_statements(lookup: Lookup, words: Wording) -> Iterator[str]:
    result, texts = lookup.result, words.texts
    if result.settings.exposure:
        column = some(result.audit.columns.get("exposure", [result.settings.exposure]))
        yield texts("summary.exposure", column=column, total=words.count(result.cases))
    if result.settings.family:
        yield family_statement(result.settings.family, texts)
    elif result.settings.exposure or (lookup.has_amounts and "deviance" in (result.settings.headline or ())):
        yield texts("summary.no_family")


def family_statement(family: str, texts: Texts) -> str:
    if family in NAMED_FAMILIES:
        return texts(f"summary.family_{family}")
    return texts("summary.family_tweedie", power=texts.exact(variance_power(family)))
