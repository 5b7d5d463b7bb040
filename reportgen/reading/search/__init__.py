"""Finding the layout: as the options say, otherwise by the conventions."""

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.reading.labels import Naming
from reportgen.reading.layout import Layout
from reportgen.reading.search.classification import ClassSearch
from reportgen.reading.search.regression import is_regression, regression_models
from reportgen.reading.table import Table
from reportgen.reading.wording import shown


def find_layout(table: Table, options: Options, naming: Naming, truth: str, free: list[str]) -> Layout:
    search = ClassSearch(table, options, naming, truth, [name for name in free if name != truth])
    regression = is_regression(search)
    models = regression_models(search) if regression else search.class_models()
    if not models:
        raise InputError(
            f"No column of {table.title} is plainly a prediction of {shown(truth)}. Name a score with --score COL, "
            f"a predicted class or value with --predicted COL, or a quantile with --quantile TAU=COL. {table.contents}"
        )
    return Layout(truth, tuple(models), regression)
