"""Every measure, declared once. Each family here has a file of the same name in r_reference/."""

from reportgen.measures import classes, decisions, probabilities, quantiles, ranking, regression
from reportgen.measures.registry import DECLARED, Measure

FAMILIES = (classes, ranking, probabilities, decisions, regression, quantiles)

MEASURES: dict[str, Measure] = {
    measure.id: measure for family in FAMILIES for measure in DECLARED if measure.compute.__module__ == family.__name__
}

__all__ = ["MEASURES", "Measure"]
