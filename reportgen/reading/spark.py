"""A Spark DataFrame. Spark counts equal rows, and only those counts come to this machine."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Reading, Source
from reportgen.reading import limits
from reportgen.reading.formats.memory import memory_table
from reportgen.reading.layout import Layout
from reportgen.reading.names import named_columns
from reportgen.reading.table import Table
from reportgen.reading.truth import find_truth
from reportgen.reading.wording import note

COUNT = "rows counted by Spark"
SAMPLE_ROWS = 2000


def is_spark(source: Any) -> bool:
    return type(source).__module__.startswith("pyspark.sql")


def read_spark(
    frame: Any, options: Options, layout_of: Callable[[Table], Layout], read: Callable[[Any, Options], Reading]
) -> Reading:
    """`layout_of` finds the columns' roles, and `read` takes the counts as any other table."""
    if options.truth_file is not None or options.select_on is not None:
        raise InputError("With Spark, join the truth there, and pass a threshold chosen elsewhere as threshold=.")
    frame = _with_plain_vectors(frame)
    sample = _sample(frame, options)
    layout = layout_of(sample)
    if layout.is_regression:
        raise InputError("Spark can count only binary or class predictions. Save a regression as Parquet instead.")
    given = {"count": options.count, "weight": options.weight, "cluster": options.cluster}
    others = {role: sample.find(name, f"--{role}") for role, name in given.items() if name}
    groups = [sample.find(name, "--by") for name in options.by]
    used = list(dict.fromkeys([*layout.label_columns, *layout.number_columns, *others.values(), *groups]))
    counted = _counted(frame, used, layout.number_columns, options.round_scores)
    rows, cases = _total(counted[COUNT]), counted[COUNT]
    if "count" in others:
        import pyarrow.compute as pc

        cases = pc.multiply(counted[others["count"]].cast("double"), cases.cast("double"))
        counted = counted.drop_columns([others["count"], COUNT]).append_column(COUNT, cases)
    reading = read(counted, replace(options, truth=layout.truth, count=COUNT, round_scores=None))
    assert reading.predictions.count is not None
    lost = _total(cases) - float(reading.predictions.count.sum())
    notes = [note("spark", rows=rows, distinct=len(counted), lost=lost)]
    notes += [] if options.round_scores is None else [note("rounded", decimals=options.round_scores)]
    source = Source("predictions", "Spark DataFrame", None)
    return replace(reading, sources=(source, *reading.sources[1:]), notes=(*notes, *reading.notes))


def _column(name: str) -> Any:
    from pyspark.sql import functions

    return functions.col("`" + name.replace("`", "``") + "`")  # a dot or a backtick in a name stays text


def _with_plain_vectors(frame: Any) -> Any:
    from pyspark.ml.functions import vector_to_array

    vectors = [name for name, kind in frame.dtypes if kind == "vector"]
    return frame.withColumns({name: vector_to_array(_column(name)) for name in vectors}) if vectors else frame


def _sample(frame: Any, options: Options) -> Table:
    """The first rows, and a row of every class, since the first rows of sorted data show only one."""
    first = memory_table(frame.limit(SAMPLE_ROWS).toArrow())
    named = {it for name in named_columns(options) for it in first.matches(name)}
    truth = find_truth(first, options, [name for name in first.names if name not in named])
    each_class = frame.dropDuplicates([truth]).limit(limits.CLASSES + 1)
    return memory_table(frame.limit(SAMPLE_ROWS).unionByName(each_class).toArrow())


def _counted(frame: Any, used: list[str], scores: list[str], decimals: int | None) -> Any:
    from pyspark.sql import functions

    def key(name: str) -> Any:
        if decimals is None or name not in scores:
            return _column(name)
        if dict(frame.dtypes)[name].startswith("array"):
            return functions.transform(_column(name), lambda it: functions.round(it, decimals)).alias(name)
        return functions.round(_column(name).cast("double"), decimals).alias(name)

    counts = frame.groupBy(*map(key, used)).agg(functions.count(functions.lit(1)).alias(COUNT))
    counted = counts.limit(limits.SPARK_ROWS + 1).toArrow()
    if len(counted) > limits.SPARK_ROWS:
        raise InputError(
            f"Spark found more than {limits.SPARK_ROWS:,} distinct rows. Pass round_scores=4 to count rounded scores."
        )
    return counted


def _total(column: Any) -> float:
    import pyarrow.compute as pc

    return float(pc.sum(column).as_py() or 0)
