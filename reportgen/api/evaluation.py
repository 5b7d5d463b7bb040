"""The object that users hold: a result, and the ways to look at it and store it."""

import html
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.engine.requirements import names
from reportgen.errors import InputError
from reportgen.files import refuse_overwrite, write_whole
from reportgen.measures import hint_for
from reportgen.options import Options, parse_options
from reportgen.options.parsing import input_files, look_only
from reportgen.report.blocks import Document
from reportgen.report.formats import format_of, render_files
from reportgen.report.look import Look
from reportgen.result import At, Result, Row, from_json, to_json

if TYPE_CHECKING:
    import pandas as pd

    from reportgen.publish import Publication


class Evaluation:
    def __init__(self, result: Result, options: Options | None = None, inputs: Sequence[Path] = ()) -> None:
        self.result = result
        self._options = options or Options()
        self._inputs = inputs
        self._figures: dict[str, dict[str, str]] = {}

    def __getitem__(self, id: str) -> float:
        return self.value(id)

    def keys(self) -> list[str]:
        """The ids that have one overall value, which `evaluation[id]` gives."""
        single = len(self.result.models) == 1
        return [row.id for row in self.result.measures if single and row.at is None and row.group is None]

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __contains__(self, id: object) -> bool:
        return any(row.id == id for row in self.result.measures)

    def value(self, id: str, **which: Any) -> float:
        """The value, or NaN when it is undefined; `row` then has the reason."""
        value = self.row(id, **which).value
        return math.nan if value is None else value

    def row(
        self, id: str, *, model: str | None = None, at: At = None, group: str | None = None, versus: str | None = None
    ) -> Row:
        """One row of the long table. `model` may be left out when there is only one."""
        rows = [row for row in self.result.measures if row.id == id]
        if not rows:
            raise KeyError(f"This result has no {id!r}.{hint_for(id, {row.id for row in self.result.measures})}")
        wanted = {"model": model, "at": at, "group": group, "versus": versus}
        if model is None and len(self.result.models) == 1:
            del wanted["model"]
        for key, label in wanted.items():
            offers = list(dict.fromkeys(getattr(row, key) for row in rows))
            rows = [row for row in rows if names(None if label is None else str(label), getattr(row, key))]
            if not rows:
                raise KeyError(f"Say which {id!r} with .value({id!r}, {key}=...), one of {offers[:20]}.")
        return rows[0]

    @property
    def failed(self) -> bool:
        """True on a difference from R or a requirement not met."""
        return self.result.failed

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        own = ("id", "model", "group", "at", "versus", "value", "low", "high", "p_value", "reason", "method")
        columns = {
            name: [getattr(row, name) for row in self.result.measures] for name in (*own, "undefined_replicates")
        }
        for name in ("value", "difference", "source", "verdict"):
            columns[f"r_{name}"] = [getattr(row.r, name) for row in self.result.measures]
        return pd.DataFrame(columns).astype(
            dict.fromkeys(("value", "low", "high", "p_value", "r_value", "r_difference"), float)
        )

    def to_json(self) -> str:
        return to_json(self.result).decode()

    def save(self, *paths: str | PathLike[str], **look: Any) -> None:
        """Write .pdf, .html, .md or .json. Keywords such as `lang` and `title` change the look of these files."""
        outputs, options = [Path(path).expanduser() for path in paths], self._with(look)
        if not outputs:
            raise InputError("Name a file to save, such as 'report.pdf'.")
        chosen = Look.of(options, self.result.audit.settings)
        contents = {path: to_json(chosen.stored_in(self.result)) for path in outputs if format_of(path) == "json"}
        if pages := [path for path in outputs if path not in contents]:
            contents |= render_files(self.document(chosen), chosen, pages)
        refuse_overwrite(contents, [*self._inputs, *input_files(options)])
        write_whole(contents)

    def publish(
        self,
        *,
        to: str,
        url: str | PathLike[str],
        title: str,
        space: str | None = None,
        parent: str | int | None = None,
        dry_run: bool = False,
        force: bool = False,
        **look: Any,
    ) -> "Publication":
        """Create or update the wiki page `title`. Raises `reportgen.publish.LeftAloneError` if it is someone else's."""
        from reportgen.publish import Report, Target, publish

        chosen = self.look(**look)
        target = Target(str(url), title, space, None if parent is None else str(parent))
        return publish(Report(self.result, self.figures(chosen), chosen), to, target, dry_run=dry_run, force=force)

    def look(self, **changes: Any) -> Look:
        return Look.of(self._with(changes), self.result.audit.settings)

    def figures(self, look: Look) -> dict[str, str]:
        """The matplotlib figures as SVG, by name."""
        from reportgen.figures import draw_figures

        if look.lang not in self._figures:
            self._figures[look.lang] = draw_figures(self.result, look.texts)
        return self._figures[look.lang]

    def document(self, look: Look) -> Document:
        from reportgen.report.outline import outline

        return outline(self.result, self.figures(look), look)

    def _with(self, look: dict[str, Any]) -> Options:
        return replace(self._options, **look_only(parse_options(look), look)) if look else self._options

    def _repr_html_(self) -> str:
        """A frame of its own keeps the report's styles and the notebook's apart."""
        from reportgen.report.html import render_html

        look = self.look()
        document = self.document(look)
        attributes = f'title="{html.escape(document.title)}" style="width:100%;height:46rem;border:0"'
        return (
            f'<iframe sandbox {attributes} srcdoc="{html.escape(render_html(document, look, framed=True))}"></iframe>'
        )

    def __repr__(self) -> str:
        result = self.result
        size = f"{result.rows:,} rows, {len(result.measures):,} values"
        return f"<Evaluation: {result.task}, {size}, R: {result.parity.status}>"


def load(path: str | PathLike[str], **look: Any) -> Evaluation:
    """Open a result saved as JSON. It needs neither the data nor R."""
    file = Path(path).expanduser()
    try:
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check the path.") from None
    return Evaluation(from_json(content, file.name), Options(**look_only(parse_options(look), look)), [file.resolve()])
