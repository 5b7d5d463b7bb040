"""A result as JUnit XML, in English: one case for each value, curve, requirement and own R value."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from reportgen.report.wording import Wording
from reportgen.result import At, Result, RSeries, RValue
from reportgen.texts import Texts, printable

COUNTS = {"failure": "failures", "error": "errors", "skipped": "skipped"}
OWN_OUTCOMES = {"agrees": None, "explained": "failure", "differs": "failure", "unknown": "skipped"}


class Case(NamedTuple):
    name: str
    outcome: str | None  # a key of COUNTS, or None for a pass
    message: str


def render_junit(result: Result) -> bytes:
    words = Wording(result, Texts())
    suites = {
        "values": list(_values(words)),
        "curves": list(_curves(words)),
        "requirements": list(_requirements(words)),
        "against": list(_own_values(words)),
    }
    root = Element("testsuites", name="reportgen", **_counts([it for cases in suites.values() for it in cases]))  # type: ignore[arg-type]
    for title, cases in suites.items():
        if cases:
            suite = SubElement(root, "testsuite", {"name": f"reportgen.{title}"} | _counts(cases))
            for name, outcome, message in cases:
                case = SubElement(suite, "testcase", classname=f"reportgen.{title}", name=printable(name))
                if outcome:
                    SubElement(case, outcome, message=printable(message)).text = printable(message)
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _counts(cases: list[Case]) -> dict[str, str]:
    counts = {title: str(sum(it.outcome == outcome for it in cases)) for outcome, title in COUNTS.items()}
    return {"tests": str(len(cases))} | counts


def _name(id: str, **which: At) -> str:
    """As `--require` spells it."""
    filters = ",".join(f"{key}={label}" for key, label in which.items() if label is not None)
    return f"{id}[{filters}]" if filters else id


def _check(name: str, check: RValue | RSeries, difference: str, words: Wording) -> Case:
    if check.verdict != "not_checked":
        return Case(name, "failure" if check.verdict == "differs" else None, difference)
    why = words.result.parity.why
    excused = ["parity.not_asked", *(["parity.missing"] if words.result.against else [])]
    reason = check.error or (words.texts.say(why) if why else "")
    return Case(name, "skipped" if why and why.key in excused else "error", f"Not checked against R. {reason}")


def _values(words: Wording) -> Iterator[Case]:
    for row in words.result.measures:
        sides = f"Python: {words.precise(words.compared_value(row))}. R ({row.r.source}): {words.precise(row.r.value)}."
        name = _name(row.id, model=row.model, versus=row.versus, group=row.group, at=row.at)
        yield _check(name, row.r, f"{sides} {words.disagreement(row)}".strip(), words)


def _curves(words: Wording) -> Iterator[Case]:
    for it in words.result.series:
        if it.r:
            difference = f"R ({it.r.source}) differs. Largest difference: {words.precise(it.r.largest_difference)}."
            yield _check(_name(it.id, model=it.model, at=it.at), it.r, difference, words)


def _requirements(words: Wording) -> Iterator[Case]:
    for it in words.result.requirements:
        name = _name(f"{it.rule} ", model=it.model, group=it.group, at=it.at)
        yield Case(name, None if it.met else "failure", f"Found: {words.precise(it.found)}.")


def _own_values(words: Wording) -> Iterator[Case]:
    for it in words.result.against:
        ours = "" if it.verdict == "unknown" and it.ours is None else f" Python: {words.precise(it.ours)}."
        message = f"Verdict: {it.verdict}. Yours: {words.precise(it.theirs)}.{ours} {it.explanation or ''}"
        yield Case(_name(it.name, model=it.model, group=it.group), OWN_OUTCOMES[it.verdict], message.strip())
