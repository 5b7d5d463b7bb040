"""The sections for a validator: Python against R value by value, and against the team's own R."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from reportgen.report.blocks import Block, Bullets, Cell, Column, Figure, Image, Paragraph, Table, Tone
from reportgen.report.gallery import Gallery
from reportgen.report.statements import MOST_NAMED, notices, requirement_lines
from reportgen.report.tables import MARKS, table_of
from reportgen.report.wording import TONES, Wording, shortened, worst
from reportgen.result import Row, Verdict

MOST_ROWS = 200  # a PDF of thousands of rows takes minutes, and nobody reads it; the JSON has them all
OWN_TONES: dict[str, Tone] = {"agrees": "good", "explained": "warning", "differs": "bad", "unknown": "quiet"}


def _columns(words: Wording, *names: str) -> list[Column]:
    numeric = ("python", "r", "difference", "values", "points", "largest_difference", "theirs")
    return [Column(words.texts(f"column.{name}"), name in numeric) for name in names]


def _verdict(words: Wording, verdict: Verdict) -> Cell:
    return Cell(f"{MARKS[verdict]} {words.verdict(verdict)}", TONES[verdict])


def parity(words: Wording, gallery: Gallery) -> Iterator[Block]:
    result, texts = words.result, words.texts
    if not words.has_r:
        yield notices(result, texts)[0]
        return
    yield Paragraph(texts("lead.parity"))
    if result.parity.sample_rows:
        yield Paragraph(texts("lead.parity_on_sample", rows=result.parity.sample_rows))
    listed = _to_list(result.measures)
    by_model: dict[tuple[bool, int], list[Row]] = {}
    for row in result.measures:
        if id(row) in listed:
            by_model.setdefault((row.versus is not None, result.models.index(row.model)), []).append(row)
    yield from (_value_by_value(words, rows) for _, rows in sorted(by_model.items()))
    if rest := [row for row in result.measures if id(row) not in listed]:
        yield _by_measure(words, rest)
    curves = [
        [
            Cell(texts(f"series.{series.id}") + ("" if series.at is None else f": {shortened(str(series.at))}")),
            Cell(shortened(series.model) if len(result.models) > 1 else ""),
            Cell(texts.brief(series.r.points)),
            Cell(words.difference(series.r.largest_difference)),
            Cell(words.source(series.r.source), details=(series.r.error,) if series.r.error else ()),
            _verdict(words, series.r.verdict),
        ]
        for series in result.series
        if series.r
    ]
    if curves:
        columns = _columns(words, "curve", "model", "points", "largest_difference", "function", "verdict")
        yield table_of(columns, curves[:MOST_ROWS], texts("table.curves"), dense=True)


def _to_list(rows: Sequence[Row]) -> set[int]:
    """Every row that fails, then whole tiers of rows while they fit: overall, paired, by class, by group."""

    def tier(row: Row) -> tuple[bool, bool, bool]:
        return row.group is not None, isinstance(row.at, str), row.versus is not None

    listed = set([id(row) for row in rows if row.r.verdict == "differs" or row.r.error][:MOST_ROWS])
    for (in_group, *_), members in groupby(sorted(rows, key=tier), tier):
        wider = listed | {id(row) for row in members}
        if in_group or (len(wider) > MOST_ROWS and listed):
            break
        listed = wider
    return listed


def _value_by_value(words: Wording, rows: Sequence[Row]) -> Table:
    cells = [
        [
            Cell(words.name(row.id, row.at), details=(shortened(row.group),) if row.group else ()),
            Cell(words.precise(words.compared_value(row))),
            Cell("" if row.r.verdict == "not_checked" else words.precise(row.r.value)),
            Cell(words.difference(row.r.difference)),
            Cell(words.source(row.r.source), details=tuple(filter(None, [words.disagreement(row)]))),
            _verdict(words, row.r.verdict),
        ]
        for row in rows
    ]
    columns = _columns(words, "measure", "python", "r", "difference", "function", "verdict")
    return table_of(columns, cells, words.model(rows[0]) if len(words.result.models) > 1 else "", dense=True)


def _by_measure(words: Wording, rows: Sequence[Row]) -> Table:
    by_id: dict[str, list[Row]] = {}
    for row in rows:
        by_id.setdefault(row.id, []).append(row)
    cells = [
        [
            Cell(words.name(id)),
            Cell(words.texts.brief(len(members))),
            Cell(
                words.difference(
                    max((abs(it.r.difference) for it in members if it.r.difference is not None), default=None)
                )
            ),
            Cell(", ".join(filter(None, dict.fromkeys(words.source(it.r.source) for it in members)))),
            _verdict(words, worst(it.r.verdict for it in members)),
        ]
        for id, members in by_id.items()
    ]
    columns = _columns(words, "measure", "values", "largest_difference", "function", "verdict")
    return table_of(columns, cells, words.texts("table.other_values", count=len(rows)), dense=True)


def requirements(words: Wording, gallery: Gallery) -> Iterator[Block]:
    """Only when the first page cannot hold them all."""
    if len(words.result.requirements) > MOST_NAMED:
        yield Bullets(tuple(requirement_lines(words, MOST_ROWS)))


def own_r(words: Wording, gallery: Gallery) -> Iterator[Block]:
    result, texts = words.result, words.texts
    rows = [
        [
            Cell(shortened(it.name)),
            Cell(shortened(it.model or "") if len(result.models) > 1 else ""),
            Cell(shortened(it.group or "")),
            Cell(texts("undefined_value") if it.theirs is None else texts.brief(it.theirs, 7)),
            Cell("" if it.ours is None else texts.brief(it.ours, 7)),
            Cell(texts(f"verdict.{it.verdict}"), OWN_TONES[it.verdict]),
            Cell(" ".join(map(texts.say, it.why))),
        ]
        for it in sorted(result.against, key=lambda it: it.verdict in ("agrees", "unknown"))[:MOST_ROWS]
    ]
    if rows:
        yield table_of(
            _columns(words, "name", "model", "group", "theirs", "python", "verdict", "explanation"), rows, dense=True
        )
    for number, figure in enumerate(result.parity.script_figures, 1):
        label = texts("caption.script.title", name=figure.name)
        image = Image(f"script-{number}", figure.svg[texts.language], label, label, wide=True)
        yield Figure((image,), texts("caption.script.reading"))
    if result.parity.script_warnings:
        yield Paragraph(texts("lead.script_warnings"))
        yield Bullets(tuple(result.parity.script_warnings))
