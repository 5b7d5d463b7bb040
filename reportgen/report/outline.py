"""The order of the report. Every format shows these same blocks."""

from collections.abc import Mapping

from reportgen.report.appendix import audit, every_group, glossary
from reportgen.report.blocks import Block, Document, Heading, Paragraph
from reportgen.report.checks import own_r, parity, requirements
from reportgen.report.gallery import Gallery
from reportgen.report.look import Look
from reportgen.report.sections import SECTIONS
from reportgen.report.summary import summary
from reportgen.report.wording import Wording, shortened
from reportgen.result import Result


def outline(result: Result, drawings: Mapping[str, str], look: Look) -> Document:
    texts = look.texts
    words = Wording(result, texts)
    gallery = Gallery(words, drawings)
    blocks: list[Block] = [*summary(words, gallery, look.notes)]
    for section in (*SECTIONS, requirements, own_r, every_group, parity, glossary, audit):
        name = section.__name__
        if body := list(section(words, gallery)):
            blocks += [
                Heading(texts(f"section.{name}.title"), name),
                Paragraph(texts(f"section.{name}.question"), "lead"),
                *body,
            ]
    about = [shortened(source.name) for source in result.audit.sources if source.role == "predictions"]
    about += [texts(f"task.{result.task}"), texts.date(result.audit.created), look.author or ""]
    return Document(look.title or texts("title"), " · ".join(filter(None, about)), look.lang, tuple(blocks))
