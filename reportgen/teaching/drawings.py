"""The four teaching figures as charts. r_reference/teaching.R has their twins, with layers of the same names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.figures.axes import unit_axis
from reportgen.figures.chart import GREY, REFERENCE, Chart, Mark, Note, Panel, across, diagonal, nth_style, steps
from reportgen.result import Series
from reportgen.texts import Texts

SIZE = (3.4, 3.4 * 4.6 / 5)  # the twins' shape, at the width that both get on the page
CURVE = nth_style(0).but(width=1.5, size=6)
EVEN_RATES = np.linspace(0, 1, 200)

Points = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Drawing:
    layers: Mapping[str, Mark]  # compared with what ggplot2 drew
    joins: Sequence[Mark] = ()
    notes: Sequence[Note] = ()
    published: Points = ()  # of the layer `points`
    axes: tuple[str, str] = ("fpr", "tpr")

    def chart(self, texts: Texts) -> Chart:
        x, y = (unit_axis(texts, texts(f"axis.{name}")) for name in self.axes)
        marks = [*self.joins, *self.layers.values()]
        return Chart(SIZE, [Panel(x, y, marks, self.notes, square=self.axes[0] == "fpr")])

    def labels_for_r(self, texts: Texts) -> dict[str, str]:
        x, y = (texts(f"axis.{name}") for name in self.axes)
        words = {name: texts(f"teaching.label.{name}") for name in ("ideal", "chance", "model_a", "model_b")}
        return {"x": x, "y": y, "decimal_mark": texts.decimal_mark, **words}


def drawings(six_cases: Series, prevalence: float | None, texts: Texts) -> dict[str, Drawing]:
    """`six_cases` is the engine's operating points, strictest first."""
    tpr, fpr, precision = (np.array(six_cases.values[name], float) for name in ("tpr", "fpr", "precision"))
    roc = np.r_[0, fpr], np.r_[0, tpr]
    powers = {
        "model_a": (0.25, CURVE),
        "model_b": (0.5, nth_style(1).but(width=CURVE.width)),
        "chance": (1, nth_style(2).but(width=CURVE.width, colour=GREY)),
    }
    return {
        "building_roc": Drawing(
            {"diagonal": diagonal(None), "points": Mark("points", *roc, CURVE)},
            [Mark("line", *steps(*roc, "vertical"), CURVE)],
            published=[(0, 0), (0, 1 / 3), (1 / 3, 1 / 3), (1 / 3, 2 / 3), (2 / 3, 2 / 3), (2 / 3, 1), (1, 1)],
        ),
        "roc_regions": Drawing(
            {
                "diagonal": Mark("line", EVEN_RATES, EVEN_RATES, REFERENCE.but(width=CURVE.width)),
                "ideal": Mark("points", [0], [1], CURVE.but(size=7.5)),
            },
            notes=[
                Note(0.12, 0.95, texts("teaching.label.ideal"), size=6.5, align="left"),
                Note(0.70, 0.62, texts("teaching.label.chance"), size=6.5, align="left"),
            ],
        ),
        "comparing_roc": Drawing(
            {
                name: Mark("line", EVEN_RATES, EVEN_RATES**power, style, texts(f"teaching.label.{name}"))
                for name, (power, style) in powers.items()
            }
        ),
        "building_pr": Drawing(
            {"prevalence": across(prevalence or 0)[0], "points": Mark("points", tpr, precision, CURVE)},
            [Mark("line", *steps(tpr, precision, "vertical"), CURVE)],
            published=[(1 / 3, 1), (1 / 3, 1 / 2), (2 / 3, 2 / 3), (2 / 3, 1 / 2), (1, 0.6), (1, 1 / 2)],
            axes=("recall", "precision"),
        ),
    }
