"""The first page, which stands alone."""

from collections.abc import Iterator

from reportgen.report.blocks import Block, Bullets, Heading, Paragraph
from reportgen.report.findings import findings
from reportgen.report.gallery import Gallery
from reportgen.report.statements import notices, some, threshold_statement
from reportgen.report.tables import measure_tables
from reportgen.report.wording import Wording, shortened

# The other notes on reading, such as an unused column of counts, change how the numbers should be taken.
ROUTINE_NOTES = tuple(f"reading.{it}" for it in ("task_", "positive_", "encoding", "sheet", "header_line", "left_out"))
MOST_NOTES = 3


def summary(words: Wording, gallery: Gallery, notes: str | None) -> Iterator[Block]:
    result, texts = words.result, words.texts
    several = len(result.models) > 1
    yield from notices(result, texts)
    yield Paragraph(" ".join(_what_was_evaluated(words)))
    if unusual := [texts.say(it) for it in result.audit.notes if not it.key.startswith(ROUTINE_NOTES)]:
        yield Paragraph(" ".join(unusual[:MOST_NOTES]), "quiet")
    yield from (Paragraph(line, "quiet") for line in (notes or "").splitlines() if line.strip())
    if found := findings(words):
        yield Heading(texts("section.findings"), "findings", level=2)
        yield Bullets(tuple((f"{shortened(model)}: " if several else "") + texts.say(it) for model, it in found))
    if words.headlines:
        yield Heading(texts("section.headlines"), "headlines", level=2)
    yield from measure_tables(words, words.headlines[: 4 if several else None], brief=True)
    yield from gallery.wide("key", _key_figure(words))


def _what_was_evaluated(words: Wording) -> Iterator[str]:
    result, texts = words.result, words.texts
    truth = some(result.audit.columns.get("truth", []))
    ranges = [name for role in ("quantile", "interval") for name in result.audit.columns.get(role, [])]
    if len(result.models) > 1:
        yield texts(
            "summary.models", models=some(result.models), count=len(result.models), rows=result.rows, truth=truth
        )
    else:
        yield texts(
            "summary.model", models=some([*dict.fromkeys(result.models + ranges)]), rows=result.rows, truth=truth
        )
    if result.cases != result.rows:
        yield texts(
            "summary.weighted" if words.settings.get("weight") else "summary.counted", cases=words.count(result.cases)
        )
    if result.rows_left_out:
        yield texts("summary.left_out", rows=result.rows_left_out)
    if result.positive is not None:
        prevalence = words.value("prevalence", result.models[0])
        label = shortened(result.positive)
        if prevalence is None:
            yield texts("summary.positive", label=label)
        else:
            yield texts("summary.positive_share", label=label, share=texts.percent(prevalence))
        statements = {threshold_statement(words, model) for model in result.models}
        yield statements.pop() if len(statements) == 1 else texts("summary.thresholds_differ")
    elif result.classes:
        yield texts(f"summary.{result.task}", count=len(result.classes), classes=some(result.classes))


def _key_figure(words: Wording) -> str:
    result, model = words.result, words.result.models[0]
    if len(result.models) > 1:
        return "key_models"
    if result.task == "regression":
        return "key_values" if words.series("rec", model) else "coverage"
    return "scores" if words.series("score_histogram", model) else "key_classes"
