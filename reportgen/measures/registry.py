"""How a measure is declared. The engine, the glossary, the reference page and the invariance tests all read this."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import NDArray

from reportgen.statistics.arrays import Number
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.evidence import POSITIVE, Evidence
from reportgen.texts import Message

UNIT, SIGNED_UNIT = (0.0, 1.0), (-1.0, 1.0)
NOT_NEGATIVE, UP_TO_ONE, ANY = (0.0, math.inf), (-math.inf, 1.0), (-math.inf, math.inf)


@dataclass(frozen=True)
class Needs:
    """What a measure takes. Without it, the measure has no row."""

    name: str
    is_met: Callable[[Evidence], bool]

    def with_option(self, option: str) -> "Needs":
        flag = "--" + option.replace("_", "-")
        return Needs(f"{self.name}, `{flag}`", lambda e: self.is_met(e) and getattr(e.options, option) is not None)


@dataclass(frozen=True)
class Axis:
    """A measure with an axis has a row at each of its points, and takes the point as its second argument."""

    name: str
    points: Callable[[Evidence], Sequence[Any]]


CLASSES = Needs("predicted classes", lambda e: e.classifies)
TWO_CLASSES = Needs("two predicted classes", lambda e: e.classifies and e.is_binary)
MORE_CLASSES = Needs("more than two predicted classes", lambda e: e.classifies and not e.is_binary)
BINARY_SCORE = Needs("a binary score", lambda e: e.model.score is not None)
EACH_CLASS = Axis("class", lambda e: [POSITIVE] if e.is_binary else range(e.class_count))


@dataclass(frozen=True, kw_only=True)
class Measure:
    compute: Callable[..., Any]
    formula: str
    needs: Needs
    range: tuple[float, float]
    better: Literal["higher", "lower", "zero", "one", "nominal"] | None = None
    at: Axis | None = None
    # Why it can be undefined: the name of a text under `undefined`, or a function that tells which applies.
    undefined: str | Callable[..., Message] = "overflow"
    # `cases` and `sum` grow with the weights, and a `threshold` is one of the scores.
    unit: Literal["number", "percent", "cases", "sum", "threshold"] = "number"
    baseline: str | float | None = None  # what a model without information gets: another measure, or a constant
    iterative: bool = False  # a fit, so that R agrees within a wider tolerance
    selects: bool = False  # part of choosing the threshold, which happens once, on all rows
    all_rows_only: bool = False  # rests on a budget, which groups do not have
    # Where plain percentiles fail: an `optimised` value is too high, a `biased` one is off in small classes, a
    # `mirrored` one is skewed or at the edge of its range, and for a maximum the bootstrap does not work at all.
    bootstrap: Literal["percentile", "optimised", "biased", "mirrored", "never"] = "percentile"
    power: int = 0  # of the truth's unit: 1 for an error in metres, 2 for one in square metres

    @property
    def id(self) -> str:
        return self.compute.__name__

    @property
    def family(self) -> str:
        return self.compute.__module__.rpartition(".")[2]

    def points(self, evidence: Evidence) -> Sequence[Any]:
        if not self.needs.is_met(evidence):
            return []
        return [None] if self.at is None else self.at.points(evidence)

    def estimate(self, evidence: Evidence, point: Any = None) -> Estimate:
        found: Estimate | Number = self.compute(evidence) if self.at is None else self.compute(evidence, point)
        return found if isinstance(found, Estimate) else Estimate(found)

    def ideal(self, at: Any) -> float | None:
        """The value to aim at, where neither higher nor lower is better."""
        return {"zero": 0, "one": 1, "nominal": at}.get(self.better or "")

    def least_scale(self, truth: NDArray[Any]) -> float:
        """Values agree within a share of this, or of their own size. A plain 1 would let any two tiny errors agree."""
        return min(float(max(truth.max(), -truth.min())) or 1.0, 1.0) ** self.power if self.power else 1.0

    def why_undefined(self, evidence: Evidence, point: Any) -> Message:
        if isinstance(self.undefined, str):
            return Message(f"undefined.{self.undefined}")
        return self.undefined(evidence) if self.at is None else self.undefined(evidence, point)


DECLARED: list[Measure] = []


def measure(formula: str, needs: Needs, range: tuple[float, float], better: Any = None, **traits: Any) -> Any:
    def declare(compute: Callable[..., Any]) -> Callable[..., Any]:
        DECLARED.append(Measure(compute=compute, formula=formula, needs=needs, range=range, better=better, **traits))
        return compute

    return declare


def about_class(reason: str) -> Callable[[Evidence, int], Message]:
    """A reason that names the class."""
    return lambda e, k=POSITIVE: Message(f"undefined.{reason}", {"label": e.predictions.classes[k]})  # type: ignore[misc]
