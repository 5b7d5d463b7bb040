"""Tables of measures, each value beside R's."""

import math
from collections.abc import Callable, Iterator, Sequence

from reportgen.report.blocks import Block, Cell, Column, Paragraph, Table
from reportgen.report.statements import some
from reportgen.report.wording import NOTHING, TONES, Wording, shortened
from reportgen.result import At, Row

Key = tuple[str, At]

MARKS = {"agrees": "✓", "both_undefined": "✓", "differs": "✗", "not_checked": "?"}
MOST_COLUMNS = 6
WIDEST_LINE = 66  # characters of numbers that fit beside a name


def table_of(
    columns: Sequence[Column], rows: Sequence[Sequence[Cell]], caption: str = "", *, dense: bool = False
) -> Table:
    """Leaves out the columns that are empty."""
    kept = [position for position in range(len(columns)) if any(row[position].text for row in rows)]
    return Table(
        tuple(columns[it] for it in kept), tuple(tuple(row[it] for it in kept) for row in rows), caption, dense
    )


def measure_tables(words: Wording, keys: Sequence[Key], *, brief: bool = False) -> Iterator[Block]:
    """A row for each measure. One model gets a column for each part; several get a column each."""
    models, texts = words.result.models, words.texts
    rows = [row for id, at in keys for model in models if (row := words.row(id, model, at))]
    if not rows:
        return
    if len(models) == 1:
        yield _one_model(words, rows)
    else:
        baselines = {(row.id, row.at): words.baseline(row) for row in reversed(rows)}
        yield from grid(
            words,
            texts("column.measure"),
            [
                (Cell(words.name(*key), details=(baselines[key],) if baselines[key] else ()), key)
                for key in keys
                if key in baselines
            ],
            [(shortened(model), model) for model in models],
            lambda key, model: words.row(key[0], model, key[1]),
            with_r=not brief,
        )
    yield from remarks(words, [row for row in rows if row.why or not brief])


def _one_model(words: Wording, rows: Sequence[Row]) -> Table:
    texts = words.texts
    columns = [
        Column(texts("column.measure")),
        Column("Python" if words.has_r else texts("column.value"), numeric=True),
        Column(_r_title(words), numeric=True),
        Column(texts("column.check")),
        Column(words.interval_title, numeric=True),
        Column(texts("column.baseline")),
    ]
    cells = [
        [
            Cell(words.name(row.id, row.at)),
            Cell(words.shown(row), "quiet" if row.value is None else "plain"),
            Cell(
                "" if row.r.verdict == "not_checked" else words.number(row, row.r.value),
                "quiet" if row.r.value is None else "plain",
            ),
            Cell(f"{MARKS[row.r.verdict]} {words.verdict(row.r.verdict)}" if words.has_r else "", TONES[row.r.verdict]),
            Cell(words.interval(row), "quiet"),
            Cell(words.baseline(row), "quiet"),
        ]
        for row in rows
    ]
    return table_of(columns, cells)


def grid(
    words: Wording,
    corner: str,
    down: Sequence[tuple[Cell, object]],
    across: Sequence[tuple[str, object]],
    row_at: Callable[..., Row | None],
    *,
    caption: str = "",
    with_r: bool = True,
) -> Iterator[Table]:
    """Values in two directions, each with its interval and R's value: beside it where they fit, else below it."""
    if not down or not across:
        return
    tables = math.ceil(len(across) / MOST_COLUMNS)
    width = math.ceil(len(across) / tables)
    for start in range(0, len(across), width):
        part = across[start : start + width]
        parts = [[_parts(words, row_at(y, x), with_r) for _, x in part] for _, y in down]
        longest = max(sum(len(cell.text) for one in line for cell in one) for line in parts)
        if len(part) <= 2 and longest <= WIDEST_LINE:
            titles = [it for title, _ in part for it in (title, words.interval_title, "DeLong", _r_title(words))]
            cells = [[cell for parts_of_one in line for cell in parts_of_one] for line in parts]
        else:
            titles = [title for title, _ in part]
            cells = [[_stacked(words, *it, in_one_line=len(part) <= 3) for it in line] for line in parts]
        columns = (Column(corner), *(Column(title, numeric=True) for title in titles))
        rows = [[head, *line] for (head, _), line in zip(down, cells, strict=True)]
        yield table_of(columns, rows, caption, dense=len(part) > 3)


def _r_title(words: Wording) -> str:
    return words.texts("column.r_on_sample" if words.result.parity.sample_rows else "column.r")


def _parts(words: Wording, row: Row | None, with_r: bool) -> tuple[Cell, Cell, Cell, Cell]:
    """The value, its interval, its p-value and R's value."""
    if row is None:
        return Cell(NOTHING, "quiet"), Cell(""), Cell(""), Cell("")
    theirs = ""
    if words.has_r and (with_r or row.r.verdict == "differs"):
        theirs = f"{'' if row.r.value is None else words.number(row, row.r.value)} {MARKS[row.r.verdict]}".strip()
    return (
        Cell(words.shown(row), "bad" if row.r.verdict == "differs" else "quiet" if row.value is None else "plain"),
        Cell(words.interval(row), "quiet"),
        Cell("" if row.p_value is None else words.p_value(row.p_value), "quiet"),
        Cell(theirs, TONES[row.r.verdict]),
    )


def _stacked(words: Wording, value: Cell, interval: Cell, p_value: Cell, theirs: Cell, *, in_one_line: bool) -> Cell:
    lines = [it for it in (interval.text, theirs.text and f"{_r_title(words)} {theirs.text}") if it]
    details = [" · ".join(lines)] if in_one_line else lines
    return Cell(value.text, value.tone, tuple(filter(None, [*details, p_value.text])))


def remarks(words: Wording, rows: Sequence[Row], label: Callable[[Row], str] | None = None) -> Iterator[Paragraph]:
    """Why values are undefined, and how many replicates were: each cause once, with the values that it touches."""
    several = len(words.result.models) > 1

    def name(row: Row) -> str:
        return label(row) if label else words.name(row.id, row.at) + (f" ({words.model(row)})" if several else "")

    by_reason: dict[str, dict[str, None]] = {}
    for row in rows:
        if row.why:
            by_reason.setdefault(words.texts.say(row.why), {})[name(row)] = None
    lines = [words.texts("remark.undefined", names=some(list(names)), why=why) for why, names in by_reason.items()][:8]
    if counted := [row for row in rows if row.undefined_replicates]:
        most = max(row.undefined_replicates or 0 for row in counted)
        names = some(list(dict.fromkeys(map(name, counted))))
        lines.append(words.texts("remark.replicates", names=names, most=most, replicates=words.settings["replicates"]))
    if lines:
        yield Paragraph(" ".join(lines), "quiet")
