"""The last sections: what each measure means, and the audit trail."""

import json
from collections.abc import Iterator

from reportgen.measures import MEASURES
from reportgen.options import flag_of
from reportgen.report.blocks import Block, Cell, Column, Paragraph, Table
from reportgen.report.gallery import Gallery
from reportgen.report.look import STORED
from reportgen.report.statements import columns_used, some
from reportgen.report.tables import grid, table_of
from reportgen.report.wording import Wording, shortened

MOST_GROUPS_IN_FULL = 12


def every_group(words: Wording, gallery: Gallery) -> Iterator[Block]:
    result = words.result
    if not 0 < len(result.groups) * len(result.models) <= MOST_GROUPS_IN_FULL:
        return
    rows = (row for row in result.measures if row.group and not isinstance(row.at, str))
    keys = [key for key in dict.fromkeys((row.id, row.at) for row in rows) if key not in words.headlines]
    down = [(Cell(words.name(*key)), key) for key in keys]
    across = [(shortened(group.name), group.name) for group in result.groups]
    for model in result.models if keys else ():
        yield from grid(
            words,
            words.texts("column.measure"),
            down,
            across,
            lambda key, group, model=model: words.row(key[0], model, key[1], group=group),
            caption=words.about(model, ""),
        )


def glossary(words: Wording, gallery: Gallery) -> Iterator[Block]:
    texts = words.texts
    methods: dict[str, dict[str, None]] = {}
    for row in words.result.measures:
        methods.setdefault(row.id, {}).update({row.method: None} if row.method and row.versus is None else {})
    rows = [
        [
            Cell(words.name(id)),
            Cell(texts(f"measure.{id}.meaning")),
            Cell(MEASURES[id].formula, "quiet"),
            Cell(", ".join(texts(f"method.{name}") for name in names), "quiet"),
        ]
        for id, names in methods.items()
    ]
    yield table_of(
        [Column(texts(f"column.{name}")) for name in ("measure", "meaning", "formula", "method")], rows, dense=True
    )
    yield Paragraph(texts("glossary.classes" if words.result.classes else "glossary.values"), "quiet")


def audit(words: Wording, gallery: Gallery) -> Iterator[Block]:
    result, texts = words.result, words.texts
    trail = result.audit
    entries = [
        (
            texts("audit.input") if source.role == "predictions" else flag_of(source.role),
            Cell(source.name, details=(f"SHA-256 {source.sha256}" if source.sha256 else texts("audit.no_hash"),)),
        )
        for source in trail.sources
    ]
    settings = {name: value for name, value in trail.settings.items() if name not in STORED}
    facts = {
        "rows": texts("audit.row_counts", used=result.rows, left_out=result.rows_left_out),
        "task": texts(f"task.{result.task}"),
        "classes": some(result.classes),
        "positive": result.positive or "",
        "columns": columns_used(result, texts),
        "notes": " ".join(map(texts.say, trail.notes)),
        "settings": "; ".join(
            f"{name} = {json.dumps(value, ensure_ascii=False)[:300]}" for name, value in settings.items()
        ),
        "python": ", ".join(f"{name} {version}" for name, version in trail.versions.items()),
        "r": ", ".join(f"{name} {version}" for name, version in result.parity.versions.items()),
        "created": trail.created,
    }
    entries += [(texts(f"audit.{name}"), Cell(text)) for name, text in facts.items() if text]
    columns = (Column(texts("column.item")), Column(texts("column.record")))
    yield Table(columns, tuple((Cell(title), cell) for title, cell in entries), dense=True)
