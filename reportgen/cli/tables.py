"""A result as tables of text."""

from collections.abc import Callable, Sequence
from typing import Any

from reportgen.cli.terminal import aligned
from reportgen.report.wording import Wording
from reportgen.result import Comparison, Result
from reportgen.texts import Texts

Column = tuple[str, Callable[[Any], str], bool]  # its title, its cell, and whether it holds numbers


def values_table(result: Result, texts: Texts) -> str:
    words = Wording(result, texts)
    return _table(
        result,
        words,
        (texts("column.value"), lambda row: words.shown(row, digits=4), True),
        (words.interval_title, lambda row: words.interval(row, digits=4), True),
        (texts("column.method"), lambda row: row.method or "", False),
        (texts("column.note"), words.remark, False),
    )


def check_tables(result: Result, texts: Texts) -> str:
    """The team's own values come last, where the terminal leaves them in view."""
    if not result.against:
        return parity_table(result, texts)
    live = parity_table(result, texts) + "\n" if Wording(result, texts).has_r else ""
    return live + against_table(result, texts)


def against_table(result: Result, texts: Texts) -> str:
    words = Wording(result, texts)

    def ours(it: Comparison) -> str:
        return "" if it.ours is None and it.verdict == "unknown" else words.precise(it.ours)

    return _filled(
        result.against,
        (texts("column.group"), lambda it: it.group or "", False),
        (texts("column.name"), lambda it: it.name, False),
        (texts("column.model"), lambda it: (it.model or "") if len(result.models) > 1 else "", False),
        (
            texts("column.theirs"),
            lambda it: words.precise(None) if it.theirs is None else texts.brief(it.theirs, 9),
            True,
        ),
        ("Python", ours, True),
        (texts("column.verdict"), lambda it: texts(f"verdict.{it.verdict}"), False),
        (texts("column.explanation"), lambda it: " ".join(map(texts.say, it.why)), False),
    )


def parity_table(result: Result, texts: Texts) -> str:
    words = Wording(result, texts)
    values = _table(
        result,
        words,
        ("Python", lambda row: words.precise(words.compared_value(row)), True),
        ("R", lambda row: "" if row.r.verdict == "not_checked" else words.precise(row.r.value), True),
        (texts("column.difference"), lambda row: words.difference(row.r.difference), True),
        (texts("column.verdict"), lambda row: words.verdict(row.r.verdict), False),
        (texts("column.function"), lambda row: words.source(row.r.source), False),
        (texts("column.note"), words.disagreement, False),
    )
    titles = [
        texts(f"column.{name}") for name in ("curve", "model", "points", "largest_difference", "verdict", "function")
    ]
    curves = [
        [
            it.id if it.at is None else f"{it.id}[{it.at}]",
            it.model,
            str(it.r.points),
            words.difference(it.r.largest_difference),
            words.verdict(it.r.verdict),
            words.source(it.r.source),
        ]
        for it in result.series
        if it.r
    ]
    return values + ("\n" + aligned([titles, *curves], {2, 3}) if curves else "")


def _table(result: Result, words: Wording, *columns: Column) -> str:
    texts = words.texts
    which: list[Column] = [
        (texts("column.group"), lambda row: row.group or "", False),
        (texts("column.measure"), lambda row: row.id if row.at is None else f"{row.id}[{words.at(row)}]", False),
        (texts("column.model"), lambda row: words.model(row) if len(result.models) > 1 else "", False),
    ]
    return _filled(result.measures, *which, *columns)


def _filled(rows: Sequence[Any], *columns: Column) -> str:
    """Columns that would be empty are left out."""
    filled = [(title, cells, numeric) for title, cell, numeric in columns if any(cells := [*map(cell, rows)])]
    lines = zip(*([title, *cells] for title, cells, _ in filled), strict=True)
    return aligned(list(lines), {position for position, (_, _, numeric) in enumerate(filled) if numeric})
