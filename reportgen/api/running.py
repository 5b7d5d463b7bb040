"""One run through the stages."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from reportgen.api.evaluation import Evaluation
from reportgen.engine import compute
from reportgen.engine.evaluation import chosen_measures
from reportgen.errors import InputError
from reportgen.options import Options, parse_options
from reportgen.options.parsing import input_files
from reportgen.parity.check import RCheck
from reportgen.reading import read_predictions
from reportgen.runtime.pool import RPool, start_r

COLUMN_ROLES = ("truth", "score", "predicted", "weight", "count", "by", "cluster")


def evaluate(data: Any = None, /, **keywords: Any) -> Evaluation:
    """Evaluate predictions. The keywords are the command line's options; `r=True` has R check every value.

    `data` is a path, a pandas, polars, Arrow or Spark table, or a mapping of columns. Without it, pass arrays:

    >>> evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.4, 0.35, 0.8])["roc_auc"]
    0.75
    """
    if data is None:
        data, keywords = _table_of_arrays(keywords)
    options = parse_options(keywords)
    with start_r(options.r_timeout) if options.r else nullcontext() as pool:
        return run(data, options, pool, config=keywords.get("config"))


def run(
    data: Any,
    options: Options,
    pool: RPool | None,
    *,
    config: Path | None = None,
    complete: bool = True,
    progress: Callable[[str], object] = lambda _: None,
    while_r_works: Callable[[Evaluation], object] = lambda _: None,
) -> Evaluation:
    """`complete=False` leaves out what only a report or its JSON would show."""
    chosen_measures(options)  # a misspelt name fails before a long read
    progress("Reading")
    reading = read_predictions(data, options, fingerprint=complete)
    check = pool and RCheck(pool, reading, options)
    progress(f"Computing on {len(reading.predictions):,} rows")
    result = compute(reading, options, with_series=complete or check is not None)
    named = [Path(it) for it in (data, config) if isinstance(it, str | Path)]
    evaluation = Evaluation(result, options, [path.resolve() for path in (*named, *input_files(options))])
    if check:
        check.ask(result, figures=complete)
    while_r_works(evaluation)
    if check:
        progress("Waiting for R")
        check.finish()
    return evaluation


def _table_of_arrays(keywords: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """An array becomes a column named after its role, and a mapping of arrays gives several models or groupings."""
    given = {role: keywords[role] for role in COLUMN_ROLES if keywords.get(role) is not None}
    if "truth" not in given or any(isinstance(it, str) for it in given.values()):
        raise InputError("There are no predictions. Pass a path or a table first, or arrays as truth= and score=.")
    table: dict[str, Any] = {}
    names: dict[str, Any] = {}
    for role, value in given.items():
        columns = {str(name): it for name, it in value.items()} if isinstance(value, dict) else {role: value}
        if repeated := table.keys() & columns:
            raise InputError(f"Two arrays are named {repeated.pop()!r}. Rename one.")
        table |= columns
        names[role] = list(columns) if isinstance(value, dict) else role
    return table, keywords | names
