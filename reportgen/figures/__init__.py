"""The matplotlib figures of a result. They show its rows and series, and compute no measure."""

from dataclasses import replace

import numpy as np

from reportgen.figures import classes, forests, probabilities, ranking, regression
from reportgen.figures.canvas import as_svg
from reportgen.figures.chart import KEY, Chart
from reportgen.figures.source import Source
from reportgen.result import Result
from reportgen.texts import Texts

__all__ = ["charts_of", "draw_figures"]

OF_ALL_MODELS = (
    ranking.roc,
    ranking.pr,
    ranking.gains,
    ranking.lift,
    probabilities.reliability,
    probabilities.probabilities,
    probabilities.decision_curve,
    probabilities.prevalence,
    classes.distance,
    regression.rec,
    regression.rroc,
    regression.residual_histogram,
    regression.error_by_range,
    regression.coverage,
    forests.differences,
)
OF_EACH_MODEL = {
    "roc_classes": ranking.roc,
    "pr_classes": ranking.pr,
    "confusion": classes.confusion,
    "observed_predicted": regression.observed_predicted,
    "residuals": regression.residuals,
}


def draw_figures(result: Result, texts: Texts) -> dict[str, str]:
    """SVG by name, for each figure that the result can support. `name-i` is for the i-th model or --by column."""
    return {name: as_svg(chart) for name, chart in charts_of(result, texts).items()}


@np.errstate(all="ignore")  # an undefined value is NaN, and is not drawn
def charts_of(result: Result, texts: Texts) -> dict[str, Chart]:
    s = Source(result, texts)
    charts = {figure.__name__: figure(s) for figure in OF_ALL_MODELS}
    # The key figure shows the scores of a single model. Thresholds of several models share no scale.
    each = OF_EACH_MODEL | (
        {"scores": ranking.scores} if s.several else {"ks": ranking.ks, "thresholds": ranking.thresholds}
    )
    charts |= {f"{name}-{at}": figure(s, model) for name, figure in each.items() for at, model in enumerate(s.models)}
    columns = dict.fromkeys(group.column for group in result.groups)
    for at, column in enumerate(columns):
        charts |= {f"forest-{at}" + f"-{part}" * bool(part): it for part, it in enumerate(forests.forest(s, column))}
    return {name: chart for name, chart in {"key": _key(s, charts), **charts}.items() if chart}


def _key(s: Source, charts: dict[str, Chart | None]) -> Chart | None:
    if s.several:
        return forests.chief_measure(s)
    scatter, spread = charts["observed_predicted-0"], charts["residual_histogram"]
    if scatter and spread:
        unlabelled = [replace(mark, label=None) for mark in scatter.panels[0].marks]
        return Chart(KEY, [replace(scatter.panels[0], marks=unlabelled, square=False), *spread.panels], columns=2)
    model = s.models[0]
    chart = ranking.scores(s, model) or forests.class_sensitivity(s, model) or charts["coverage"]
    return chart and replace(chart, size=KEY)
