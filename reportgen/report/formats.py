"""Which file ending gives which format."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from reportgen.errors import InputError
from reportgen.report.blocks import Document
from reportgen.report.look import Look

FORMATS = {".pdf": "pdf", ".html": "html", ".htm": "html", ".md": "markdown", ".json": "json"}


def format_of(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"Cannot tell the format of {path}. End its name in .pdf, .html, .md or .json.")
    return FORMATS[path.suffix.lower()]


def render_files(document: Document, look: Look, paths: Sequence[Path]) -> dict[Path, bytes]:
    from reportgen.report.html import render_html
    from reportgen.report.markdown import markdown_files
    from reportgen.report.pdf import render_pdf

    html = cache(lambda: render_html(document, look))  # the PDF is printed from the same page
    contents: dict[Path, bytes] = {}
    for path in paths:
        if format_of(path) == "markdown":
            contents |= markdown_files(document, look, path)
        else:
            contents[path] = render_pdf(html()) if format_of(path) == "pdf" else html().encode()
    return contents
