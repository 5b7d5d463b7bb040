"""What running the examples found."""

from collections import Counter

from msgspec import Struct

from reportgen.result import Result, Verdict
from reportgen.teaching.checks import Layer, Value


class TeachingFigure(Struct, kw_only=True):
    name: str
    layers: list[Layer]
    matplotlib: str  # SVG
    ggplot2: str | None

    @property
    def verdicts(self) -> list[Verdict]:
        return [layer.verdict for layer in self.layers]


class WorkedExample(Struct, kw_only=True):
    name: str
    values: list[Value]
    results: list[Result]  # R checks all of each, not only the published values

    @property
    def verdicts(self) -> list[Verdict]:
        return [*(it.verdict for it in self.values), *(it.verdict for result in self.results for it in result.checks)]


class Outcome(Struct, kw_only=True):
    figures: list[TeachingFigure]
    examples: list[WorkedExample]
    r_version: str | None
    why_unchecked: str | None

    @property
    def parts(self) -> list[TeachingFigure | WorkedExample]:
        return [*self.figures, *self.examples]

    @property
    def verdicts(self) -> Counter[Verdict]:
        return Counter(verdict for part in self.parts for verdict in part.verdicts)
