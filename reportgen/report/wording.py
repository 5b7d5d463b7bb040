"""The parts of a result as short pieces of text, for tables on a page and in the terminal."""

import math
from collections.abc import Iterable

from reportgen.lookup import Lookup
from reportgen.measures import MEASURES
from reportgen.report.blocks import Tone
from reportgen.result import At, Result, Row, Verdict
from reportgen.texts import Texts

NOTHING = "–"
TONES: dict[str, Tone] = {"agrees": "good", "both_undefined": "good", "differs": "bad", "not_checked": "warning"}
AT_SIGNS = {"beta": "β = ", "tolerance": "δ = ", "quantile": "τ = ", "max_fpr": "FPR ≤ "}
LONGEST_LABEL = 60


def shortened(label: str) -> str:
    """Cut in the middle: long names tend to differ at one end."""
    half = LONGEST_LABEL // 2
    return label if len(label) <= LONGEST_LABEL else f"{label[:half]}…{label[1 - half :]}"


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    order: tuple[Verdict, ...] = ("differs", "not_checked", "agrees", "both_undefined")
    return next((verdict for verdict in order if verdict in found), "not_checked")


class Wording(Lookup):
    def __init__(self, result: Result, texts: Texts) -> None:
        super().__init__(result)
        self.texts = texts
        self.settings = result.audit.settings
        self.has_r = any(row.r.verdict != "not_checked" for row in result.measures)
        self.interval_title = texts("column.interval", level=texts.percent(self.settings.get("confidence", 0.95)))

    def name(self, id: str, at: At = None) -> str:
        name, axis = self.texts(f"measure.{id}.name"), MEASURES[id].at
        if at is None or axis is None:
            return name
        if isinstance(at, str):
            return f"{name}: {shortened(at)}"
        point = AT_SIGNS[axis.name] + self.texts.exact(at) if axis.name in AT_SIGNS else self.texts.percent(at)
        return f"{name} ({point})"

    def at(self, row: Row) -> str:
        return row.at if isinstance(row.at, str) else repr(row.at).removesuffix(".0")

    def model(self, row: Row) -> str:
        return shortened(row.model) if row.versus is None else f"{shortened(row.model)} − {shortened(row.versus)}"

    def about(self, model: str, text: str) -> str:
        return f"{shortened(model)}: {text}".rstrip(": ") if len(self.result.models) > 1 else text

    def number(self, row: Row, number: float | None, digits: int = 3) -> str:
        """A number of this row, with enough digits that its bounds differ."""
        if number is None:
            return self.texts("undefined_value")
        if MEASURES[row.id].unit == "cases":
            return self.count(number)
        if MEASURES[row.id].unit == "threshold" and row.method is None:
            return self.texts.brief(number, 7)
        if row.low is not None and row.high is not None and row.high > row.low:
            needed = math.ceil(-math.log10((row.high - row.low) / max(abs(row.high), abs(row.low), 1e-300)))
            digits = min(max(digits, needed + 1), 8) if needed > 2 else digits
        return self.texts.number(number, digits, plain_below=1e7 if MEASURES[row.id].unit == "sum" else 1e9)

    def count(self, cases: float) -> str:
        return self.texts.brief(round(cases) if abs(cases) >= 100 else float(f"{cases:.3g}"))

    def shown(self, row: Row, digits: int = 3) -> str:
        return self.number(row, row.value, digits)

    def interval(self, row: Row, digits: int = 3) -> str:
        if row.low is None and row.high is None:
            return ""
        bounds = row.low, row.high
        if MEASURES[row.id].unit == "cases" and "weight" not in self.settings and row.low is not None and row.high:
            bounds = math.floor(round(row.low, 6)), math.ceil(round(row.high, 6))  # cases come whole
        low, high = (self.number(row, bound, digits) for bound in bounds)
        key = "between" if row.low is not None and row.high is not None else "from" if row.high is None else "up_to"
        return self.texts(f"interval.{key}", low=low, high=high)

    def baseline(self, row: Row) -> str:
        """What a model without information gets, or what a perfect one aims at."""
        measure = MEASURES[row.id]
        if row.value is None:
            return ""
        if isinstance(measure.baseline, str):
            reference = self.row(measure.baseline, row.model, group=row.group)
            if reference is None or reference.value is None:
                return ""
            return self.texts(f"baseline.{measure.baseline}", value=self.shown(reference))
        if measure.baseline is not None:
            by_constant = measure.family in ("regression", "probabilities")
            return self.texts("baseline.constant" if by_constant else "baseline.chance", value=measure.baseline)
        ideal = measure.ideal(row.at)
        return "" if ideal is None else self.texts("baseline.ideal", value=ideal)

    def remark(self, row: Row) -> str:
        if row.why:
            return self.texts.say(row.why)
        remarks = [] if row.p_value is None else [self.p_value(row.p_value)]
        if row.undefined_replicates:
            remarks.append(self.texts("remark.undefined_replicates", count=row.undefined_replicates))
        return "; ".join(remarks)

    def p_value(self, p: float) -> str:
        return f"p = {self.texts.number(p)}" if p >= 1e-4 else f"p < {self.texts.brief(1e-4)}"

    def compared_value(self, row: Row) -> float | None:
        """Python's side of the comparison with R."""
        on_sample = self.result.parity.sample_rows is not None and row.r.verdict != "not_checked"
        return row.r.sample_value if on_sample else row.value

    def precise(self, number: float | None) -> str:
        if number is None:
            return self.texts("undefined_value")
        return (
            self.texts.brief(number) if number == round(number) and abs(number) < 1e15 else self.texts.number(number, 9)
        )

    def difference(self, difference: float | None) -> str:
        return "" if difference is None else f"{difference:.0e}" if difference else "0"

    def verdict(self, verdict: Verdict) -> str:
        word = self.texts(f"verdict.{verdict}")
        on_sample = self.result.parity.sample_rows is not None and verdict != "not_checked"
        return self.texts("verdict.on_sample", verdict=word) if on_sample else word

    def source(self, source: str | None) -> str:
        """The R function with its version."""
        if source is None:
            return ""
        versions = self.result.parity.versions
        version = versions.get(source.partition("::")[0], versions.get("R", ""))
        return f"{self.texts('plain_r') if source == 'base' else source} {version}".strip()

    def disagreement(self, row: Row) -> str:
        """What a differing row's two values do not show."""
        if (
            row.r.verdict != "differs"
            or (row.method is None and row.r.low is None)
            or row.undefined_replicates is not None
        ):
            return row.r.error or ""
        ours, theirs = ([self.precise(it) for it in (side.low, side.high)] for side in (row, row.r))
        if row.p_value is not None or row.r.p_value is not None:
            ours, theirs = [*ours, self.precise(row.p_value)], [*theirs, self.precise(row.r.p_value)]
        return self.texts("remark.bounds", ours="; ".join(ours), theirs="; ".join(theirs))
