"""A result as figures see it: series as arrays, and each model and class with its label and style."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from reportgen.figures.chart import GREY, Style, nth_style
from reportgen.figures.labels import shortened
from reportgen.lookup import Lookup
from reportgen.predictions import Floats
from reportgen.result import At, Result
from reportgen.texts import Texts

LEGEND_ROOM = 92.0  # points: two such labels fit on a line of a half-width figure

Columns: TypeAlias = dict[str, Floats]


@dataclass(frozen=True)
class Pen:
    """How one model or class is drawn."""

    name: str
    style: Style
    label: str | None  # None where it is alone, and needs no legend


class Source(Lookup):
    def __init__(self, result: Result, texts: Texts) -> None:
        super().__init__(result)
        self.texts = texts
        self.several = len(result.models) > 1
        self.models = [
            Pen(name, nth_style(position), label if self.several else None)
            for position, (name, label) in enumerate(
                zip(result.models, shortened(result.models, LEGEND_ROOM), strict=True)
            )
        ]

    @cached_property
    def class_labels(self) -> dict[str, str]:
        return dict(zip(self.result.classes, shortened(self.result.classes, LEGEND_ROOM), strict=True))

    def word(self, key: str, /, **fields: str | float) -> str:
        return self.texts(f"drawing.{key}", **fields)

    def measure_name(self, id: str, at: At = None) -> str:
        name = self.texts(f"measure.{id}.name")
        return name if at is None else f"{name} ({at if isinstance(at, str) else self.texts.brief(at)})"

    def columns(self, id: str, model: Pen, at: At = None) -> Columns:
        """Empty where the result lacks the series. An undefined value is NaN."""
        series = self.series(id, model.name, at)
        return {name: np.array(it, float) for name, it in {**series.places, **series.values}.items()} if series else {}

    def curves(self, id: str, *defined: str) -> list[tuple[Pen, Columns]]:
        """The series of each model that has it, with something to draw in the `defined` columns."""
        return drawable([(model, self.columns(id, model)) for model in self.models], *defined)

    @property
    def key_style(self) -> Style:
        """For a legend entry that explains a kind of mark, whichever model it is drawn for."""
        return Style(GREY) if self.several else self.models[0].style


def drawable(curves: list[tuple[Pen, Columns]], *defined: str) -> list[tuple[Pen, Columns]]:
    return [(pen, it) for pen, it in curves if it and all(np.isfinite(it[name]).any() for name in defined)]
