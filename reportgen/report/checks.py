"""The sections for a validator: Python against R value by value, and against the team's own values."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from reportgen.lookup import Lookup, worst
from reportgen.r.check.verdicts import TOLERANCE_OF_FITS
from reportgen.report.blocks import Block, Bullets, Cell, Figure, Image, Paragraph, TableBlock, TableColumn, Tone
from reportgen.report.gallery import Gallery
from reportgen.report.notices import parity_notice
from reportgen.report.tables import table_of, verdict_cell
from reportgen.result import Row, RowKey, RSeries, RValue, Series
from reportgen.wording import DERIVED, Wording, shortened

MOST_ROWS = 200  # a PDF of thousands of rows takes minutes, and nobody reads it; the JSON has them all
MOST_ROWS_IN_FULL = 2000
DOUBTFUL = ("differs", "not_checked")
OWN_TONES: dict[str, Tone] = {"agrees": "good", "explained": "warning", "differs": "bad", "unknown": "quiet"}


def _columns(words: Wording, *names: str) -> list[TableColumn]:
    numeric = ("python", "r", "difference", "values", "checks", "points", "largest_difference", "theirs")
    return [TableColumn(words.texts(f"column.{name}"), name in numeric) for name in names]


def parity(lookup: Lookup, words: Wording, gallery: Gallery) -> Iterator[Block]:
    result, texts = lookup.result, words.texts
    if not lookup.has_r:
        yield parity_notice(result, words)
        return
    yield Paragraph(texts("lead.parity" if lookup.full else "lead.parity_brief"))
    if about_bounds := _about_bounds(words, result.measures):
        yield Paragraph(about_bounds)
    if result.parity.sample_rows:
        yield Paragraph(texts("lead.parity_on_sample", rows=result.parity.sample_rows))
    yield from _in_full(lookup, words) if lookup.full else _in_brief(lookup, words)


def _about_bounds(words: Wording, rows: Sequence[Row]) -> str:
    sentences = []
    if confirmed := [row for row in rows if row.r.bounds_source]:
        functions = ", ".join(sorted({words.source(row.r.bounds_source) for row in confirmed}))
        sentences.append(words.texts("lead.bounds_in_r", count=len(confirmed), functions=functions))
    if any(row.ranked_replicates for row in confirmed):
        sentences.append(words.texts("lead.bootstrap_in_r"))
    if unconfirmed := sum(row.has_unconfirmed_bounds for row in rows):
        sentences.append(words.texts("lead.bounds_not_in_r", count=unconfirmed))
    return " ".join(sentences)


def _in_brief(lookup: Lookup, words: Wording) -> Iterator[Block]:
    """The check by R function, and then whatever differs or was not checked."""
    result = lookup.result
    yield _by_function(words, [check for check in result.checks if check.verdict != "not_checked"])
    doubtful = [row for row in result.measures if row.r.verdict in DOUBTFUL]
    doubtful.sort(key=lambda row: row.r.verdict != "differs")
    by_model: dict[str, list[Row]] = {}
    for row in doubtful[:MOST_ROWS]:
        by_model.setdefault(words.model(row), []).append(row)
    yield from (value_by_value(words, rows, caption=model) for model, rows in by_model.items())
    if len(doubtful) > MOST_ROWS:
        yield _by_measure(words, doubtful[MOST_ROWS:])
    yield from _curves(words, [series for series in result.series if series.r and series.r.verdict in DOUBTFUL])


def _by_function(words: Wording, checks: Sequence[RValue | RSeries]) -> TableBlock:
    """One line for each package, since a package is stronger evidence than plain R."""
    by_package: dict[str, list[RValue | RSeries]] = {}
    for check in checks:
        package, _, _ = (check.source or "base").removeprefix(DERIVED).partition("::")
        by_package.setdefault(package, []).append(check)

    def function_of(check: RValue | RSeries) -> str:
        _, _, name = (check.source or "").partition("::")
        is_derived = (check.source or "").startswith(DERIVED)
        return words.texts("derived", function=name) if is_derived else name

    def cells_of(package: str, members: list[RValue | RSeries]) -> list[Cell]:
        return [
            Cell(words.source(package)),
            Cell(", ".join(sorted(set(map(function_of, members)) - {""})) or words.texts("from_the_definition")),
            Cell(words.texts.brief(len(members))),
            Cell(words.difference(max(map(_gap, members)))),
            verdict_cell(words, worst(check.verdict for check in members)),
        ]

    columns = _columns(words, "package", "function", "checks", "largest_difference", "verdict")
    looks_too_large = any(check.verdict == "agrees" and _gap(check) > TOLERANCE_OF_FITS for check in checks)
    caption = words.texts("absolute_differences") if looks_too_large else ""
    return table_of(columns, [cells_of(*entry) for entry in by_package.items()], caption, dense=True)


def _gap(check: RValue | RSeries) -> float:
    return abs(check.difference or 0) if isinstance(check, RValue) else check.largest_difference or 0


def _in_full(lookup: Lookup, words: Wording) -> Iterator[Block]:
    result = lookup.result

    def table_order(row: Row) -> tuple[str, int]:
        return row.versus or "", result.models.index(row.model)

    keys = _to_list(result.measures)
    listed = sorted((row for row in result.measures if row.key in keys), key=table_order)
    for _, members in groupby(listed, table_order):
        rows = list(members)
        yield value_by_value(words, rows, caption=words.model(rows[0]))
    if rest := [row for row in result.measures if row.key not in keys]:
        yield _by_measure(words, rest)
    yield from _curves(words, result.series)


def _curves(words: Wording, listed: Sequence[Series]) -> Iterator[Block]:
    if curves := [_curve_cells(words, series, series.r) for series in listed if series.r]:
        columns = _columns(words, "curve", "model", "points", "largest_difference", "function", "verdict")
        yield table_of(columns, curves[:MOST_ROWS], words.texts("table.curves"), dense=True)


def _to_list(rows: Sequence[Row]) -> set[RowKey]:
    """Every row that fails, then whole tiers of rows while they fit: overall, paired, by class, by group."""

    def tier(row: Row) -> tuple[bool, bool, bool]:
        return row.group is not None, isinstance(row.at, str), row.versus is not None

    failing = [row.key for row in rows if row.r.verdict == "differs" or row.r.error]
    listed = set(failing[:MOST_ROWS])
    for _, members in groupby(sorted(rows, key=tier), tier):
        wider = listed | {row.key for row in members}
        if listed and len(wider) > MOST_ROWS_IN_FULL:
            break
        listed = wider
    return listed


def value_by_value(words: Wording, rows: Sequence[Row], caption: str) -> TableBlock:
    def cells_of(row: Row) -> list[Cell]:
        disagreement = words.disagreement(row)
        return [
            Cell(words.name(row.id, row.at), details=(shortened(row.group),) if row.group else ()),
            Cell(words.compared_value(row)),
            Cell(words.r_value(row)),
            Cell(words.difference(row.r.difference)),
            Cell(words.source(row.r.source), details=(disagreement,) if disagreement else ()),
            verdict_cell(words, row.r.verdict),
        ]

    columns = _columns(words, "measure", "python", "r", "difference", "function", "verdict")
    return table_of(columns, [cells_of(row) for row in rows], caption, dense=True)


def _by_measure(words: Wording, rows: Sequence[Row]) -> TableBlock:
    by_id: dict[str, list[Row]] = {}
    for row in rows:
        by_id.setdefault(row.id, []).append(row)

    def cells_of(id: str, members: list[Row]) -> list[Cell]:
        differences = [abs(row.r.difference) for row in members if row.r.difference is not None]
        functions = dict.fromkeys(words.source(row.r.source) for row in members if row.r.source)
        return [
            Cell(words.name(id)),
            Cell(words.texts.brief(len(members))),
            Cell(words.difference(max(differences, default=None))),
            Cell(", ".join(functions)),
            verdict_cell(words, worst(row.r.verdict for row in members)),
        ]

    columns = _columns(words, "measure", "values", "largest_difference", "function", "verdict")
    cells = [cells_of(id, members) for id, members in by_id.items()]
    return table_of(columns, cells, words.texts("table.other_values", count=len(rows)), dense=True)


def _curve_cells(words: Wording, series: Series, check: RSeries) -> list[Cell]:
    name = words.texts(f"series.{series.id}")
    if series.at is not None:
        name += f": {shortened(str(series.at))}"
    return [
        Cell(name, details=(shortened(series.group),) if series.group else ()),
        Cell(words.which_model(series.model)),
        Cell(words.texts.brief(check.points)),
        Cell(words.difference(check.largest_difference)),
        Cell(words.source(check.source), details=(check.error,) if check.error else ()),
        verdict_cell(words, check.verdict),
    ]


def own_r(lookup: Lookup, words: Wording, gallery: Gallery) -> Iterator[Block]:
    result, texts = lookup.result, words.texts
    differing_first = sorted(result.against, key=lambda it: (it.verdict == "agrees", it.verdict == "unknown"))
    rows = [
        [
            Cell(shortened(it.name)),
            Cell(words.which_model(it.model)),
            Cell(shortened(it.group or "")),
            Cell(words.own_number(it, digits=7)),
            Cell("" if it.ours is None else texts.brief(it.ours, 7)),
            Cell(texts(f"verdict.{it.verdict}"), OWN_TONES[it.verdict]),
            Cell(" ".join(map(texts.say, it.why))),
        ]
        for it in differing_first[:MOST_ROWS]
    ]
    if rows:
        columns = _columns(words, "name", "model", "group", "theirs", "python", "verdict", "explanation")
        yield table_of(columns, rows, dense=True)
    for number, figure in enumerate(result.parity.script_figures, 1):
        label = texts("caption.script.title", name=figure.name)
        image = Image(f"script-{number}", figure.svg[texts.language], label, label, wide=True)
        yield Figure((image,), texts("caption.script.reading"))
    if result.parity.script_warnings:
        yield Paragraph(texts("lead.script_warnings"))
        yield Bullets(tuple(result.parity.script_warnings))
