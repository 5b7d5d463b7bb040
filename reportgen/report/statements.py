"""Sentences on what was evaluated and how the checks went, for the first page and for the terminal."""

from collections import Counter

from reportgen.report.blocks import Notice
from reportgen.report.findings import Facts, miscoded
from reportgen.report.wording import Wording, shortened
from reportgen.result import Decision, Requirement, Result
from reportgen.texts import Texts

MOST_NAMED = 6


def some(names: list[str]) -> str:
    return ", ".join(map(shortened, names[:MOST_NAMED])) + (
        f" (+{len(names) - MOST_NAMED})" if names[MOST_NAMED:] else ""
    )


def understood(result: Result, texts: Texts) -> list[str]:
    parts = [texts(f"task.{result.task}"), texts("understood.rows", rows=result.rows)]
    parts += [texts("understood.left_out", rows=result.rows_left_out)] if result.rows_left_out else []
    parts += [] if result.positive is None else [texts("understood.positive", label=shortened(result.positive))]
    words = Wording(result, texts)
    thresholds = [threshold_statement(words, it.model) for it in result.decisions if it.source != "largest_score"]
    notes = [*map(texts.say, result.audit.notes), *filter(None, dict.fromkeys(thresholds))]
    alarms = [words.about(it, texts.say(message)) for it in result.models for message in miscoded(Facts(words, it))]
    return ["; ".join(parts) + ".", texts("understood.columns", columns=columns_used(result, texts)), *notes, *alarms]


def columns_used(result: Result, texts: Texts) -> str:
    return "; ".join(f"{texts(f'role.{role}')}: {some(names)}" for role, names in result.audit.columns.items() if names)


def threshold_statement(words: Wording, model: str, *, with_rule: bool = True) -> str:
    """Where a model's predicted classes came from."""
    decision, texts = words.decision(model), words.texts
    if words.result.task == "regression":
        return ""
    side = texts("threshold.at_or_below" if words.settings.get("lower_is_positive") else "threshold.at_or_above")
    threshold = "" if decision.threshold is None else texts.exact(decision.threshold)
    sentence = texts(f"threshold.{decision.source}", side=side, threshold=threshold)
    if decision.source == "selected" and with_rule:
        sentence = f"{sentence} {rule_statement(words, decision)}"
    alike = all((it.source, it.threshold) == (decision.source, decision.threshold) for it in words.result.decisions)
    return sentence if alike else f"{shortened(model)}: {sentence}"


def rule_statement(words: Wording, decision: Decision) -> str:
    texts, other = words.texts, words.settings.get("select_on")
    caveat = texts("threshold.other_rows", name=other) if other else texts("threshold.same_rows")
    return f"{texts(f'rule.{decision.rule}')} {caveat}"


def notices(result: Result, texts: Texts) -> list[Notice]:
    """R's verdict always comes first."""
    words = Wording(result, texts)
    return [_parity(words), *_requirements(words), *_against(result, texts)]


def _parity(words: Wording) -> Notice:
    result, texts = words.result, words.texts
    parity, curves = result.parity, [series.r for series in result.series if series.r]
    verdicts = Counter(check.verdict for check in result.checks)
    total, sample = len(result.measures), parity.sample_rows
    on_sample = f" {texts('notice.on_sample', rows=sample)}" if sample else ""
    why = texts.say(parity.why) if parity.why else ""
    if parity.status == "agrees":
        how = texts(
            "notice.agrees_how" if curves else "notice.agrees_how_no_curves",
            version=parity.versions.get("R", ""),
            curves=len(curves),
        )
        return Notice("good", texts("notice.agrees", values=total), f"{how}{on_sample} {why}".strip())
    if parity.status == "differs":
        names = [words.name(row.id, row.at) for row in result.measures if row.r.verdict == "differs"]
        names += [
            texts(f"series.{series.id}") for series in result.series if series.r and series.r.verdict == "differs"
        ]
        title = texts("notice.differs", count=verdicts["differs"], total=verdicts.total())
        return Notice(
            "bad",
            title,
            f"{texts('notice.differs_on', names=some(list(dict.fromkeys(names))))}{on_sample} {why}".strip(),
        )
    if verdicts["not_checked"] < verdicts.total():
        return Notice(
            "warning", texts("notice.partly_checked", count=verdicts["not_checked"], total=verdicts.total()), why
        )
    return Notice("warning", texts("notice.not_checked"), why)


def _requirement_text(words: Wording, requirement: Requirement) -> str:
    about = [requirement.model] if len(words.result.models) > 1 else []
    about += [str(it) for it in (requirement.group, requirement.at) if it is not None and "*" in requirement.rule]
    found = words.texts("undefined_value") if requirement.found is None else words.texts.brief(requirement.found, 6)
    return words.texts("notice.requirement", rule=requirement.rule, found=found + (f"; {some(about)}" if about else ""))


def requirement_lines(words: Wording, most: int) -> list[str]:
    """Those that are not met come first."""
    shown = sorted(words.result.requirements, key=lambda it: it.met)[:most]
    return [f"{'✓' if it.met else '✗'} {_requirement_text(words, it)}" for it in shown]


def _requirements(words: Wording) -> list[Notice]:
    requirements = words.result.requirements
    failed = [it for it in requirements if not it.met]
    if not requirements:
        return []
    text = " ".join(requirement_lines(words, MOST_NAMED))
    title = words.texts("notice.unmet" if failed else "notice.met", count=len(failed), total=len(requirements))
    return [Notice("bad" if failed else "good", title, text + (" …" if len(requirements) > MOST_NAMED else ""))]


def _against(result: Result, texts: Texts) -> list[Notice]:
    if not result.against:
        return []
    verdicts = Counter(it.verdict for it in result.against)
    counts = {name: verdicts[name] for name in ("agrees", "explained", "differs", "unknown")}
    apart = counts["explained"] + counts["differs"]
    title = "notice.against_apart" if apart else "notice.against_same" if counts["agrees"] else "notice.against_none"
    tone = "bad" if apart else "good" if counts["agrees"] else "warning"
    return [Notice(tone, texts(title), texts("notice.against_counts", **counts))]  # type: ignore[arg-type]
