"""Any sequence of values as the cells of a `Column`: numpy numbers or Arrow text.

`values` is `Any` here because users' arrays come from libraries that this package does not import.
"""

import re
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.errors import InputError
from reportgen.reading.buffers import ArrowArray, to_numpy
from reportgen.reading.column import Cells, Contents
from reportgen.reading.messages import shown

if TYPE_CHECKING:
    import pyarrow as pa

_MIDNIGHT = r"[ T]00:00:00(\.0+)?Z?$"
_NUMERIC_KINDS = "biuf"
_SECOND = np.timedelta64(1, "s")


def contents_of(values: Any, name: object) -> Contents:
    library = type(values).__module__.partition(".")[0]
    if parts := named_parts(values):
        return _named_vectors(parts, name)
    if library == "polars" and hasattr(values, "dtype"):
        return arrow_contents(values.to_arrow())
    if library == "pyarrow" and not hasattr(values, "column_names"):
        return arrow_contents(values)
    if isinstance(values, np.ma.MaskedArray):
        values = values.filled(np.nan) if values.dtype.kind == "f" else values.tolist()
    if library == "pandas" and hasattr(values, "cat") and not isinstance(values.cat.categories.dtype, np.dtype):
        values = values.cat.rename_categories(str)  # such as the ranges of pandas.cut
    if library == "pandas" and values.ndim == 1 and not isinstance(values.dtype, np.dtype):
        return _from_objects(values)
    is_list = isinstance(values, list | tuple)
    if is_list and any(isinstance(value, str) for value in values):
        return _from_objects(values)
    try:
        array = np.asarray(values)
    except ValueError:  # vectors of unequal length
        return _from_objects(values)
    if array.shape[1:] == (1,):
        array = array[:, 0]
    most_axes = 2 if array.dtype.kind in _NUMERIC_KINDS else 1
    if array.ndim > most_axes:
        raise InputError(f"Column {shown(name)} has the shape {array.shape}. Give one value or vector per row.")
    if is_list and array.dtype.kind == "f" and array.ndim == 1 and (abs(array.astype(float)) > 2**53).any():
        return Contents(_as_written(values))  # numpy has rounded any big integer among the floats
    if array.dtype.kind == "m":
        return Contents(array / _SECOND, is_duration=True)
    return Contents(array) if array.dtype.kind in _NUMERIC_KINDS else _from_objects(array)


def named_parts(values: Any) -> dict[str, Any]:
    """The columns of a table that stands where an array could. None of them if nobody gave them names."""
    if isinstance(values, dict):
        pairs = list(values.items())
    elif hasattr(values, "iloc") and hasattr(values, "columns"):
        if type(values.columns).__name__ == "RangeIndex" and values.columns[:2].tolist() in ([0], [0, 1]):
            return {}
        pairs = list(values.items())
    elif hasattr(values, "get_columns"):
        if values.columns == [f"column_{at}" for at in range(values.width)]:
            return {}
        pairs = [(column.name, column) for column in values.get_columns()]
    elif hasattr(values, "column_names") and hasattr(values, "columns"):
        pairs = list(zip(values.column_names, values.columns, strict=True))
    elif isinstance(values, np.ndarray) and values.dtype.names:
        pairs = [(name, values[name]) for name in values.dtype.names]
    else:
        return {}
    parts = {str(name): column for name, column in pairs}
    if len(parts) < len(pairs):
        raise InputError("A table that is passed in place of an array has two columns of one name. Rename one.")
    return parts


def _named_vectors(parts: dict[str, Any], name: object) -> Contents:
    columns = [contents_of(values, part) for part, values in parts.items()]
    if len(columns) == 1:
        return columns[0]
    for part, column in zip(parts, columns, strict=True):
        if not isinstance(column.cells, np.ndarray) or column.cells.shape != (len(columns[0].cells),):
            raise InputError(f"Column {shown(part)} of {shown(name)} needs one number in each row. Pass only scores.")
    return Contents(np.column_stack([column.cells for column in columns]), parts=tuple(parts))


def _from_objects(values: Any) -> Contents:
    import pyarrow as pa

    first = next(iter(values), None)
    if isinstance(first, dict) and all(isinstance(row, dict) for row in values):  # {class: score} in each row
        values = [{str(key): it for key, it in row.items()} for row in values]
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):
        return Contents(_as_written(values), is_mixed=True)
    return Contents(_as_written(values)) if isinstance(array.type, pa.BaseExtensionType) else arrow_contents(array)


def _as_written(values: Any) -> "pa.ChunkedArray":
    import pyarrow as pa

    return pa.chunked_array([[text_of(value) for value in values]], pa.string())


def text_of(value: object) -> str:
    """Empty for a null of any library."""
    if isinstance(value, str):
        return value
    if isinstance(value, timedelta):
        return str(value)
    text = str(value)
    return "" if text in ("None", "nan", "NaT", "<NA>") else re.sub(_MIDNIGHT, "", text.removesuffix(".0"))


def arrow_contents(values: ArrowArray) -> Contents:
    import pyarrow as pa

    kind = values.type
    if pa.types.is_duration(kind):
        per_second = _SECOND / np.timedelta64(1, kind.unit)
        return Contents(to_numpy(values.cast(pa.int64())) / per_second, is_duration=True)
    if pa.types.is_struct(kind) and kind.num_fields and all(pa.types.is_floating(field.type) for field in kind):
        return _named_vectors(dict(zip(kind.names, values.flatten(), strict=True)), "a vector")
    return Contents(arrow_cells(values))


def arrow_cells(values: ArrowArray) -> Cells:
    import pyarrow as pa

    kinds = pa.types
    cells = values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
    kind = cells.type
    is_whole = kinds.is_integer(kind) or kinds.is_boolean(kind)
    if kinds.is_floating(kind) or (is_whole and not cells.null_count):
        return to_numpy(cells)
    if kinds.is_struct(kind) and kind.get_field_index("values") >= 0:  # Spark's vector
        return arrow_cells(cells.flatten()[kind.get_field_index("values")])
    if hasattr(kind, "value_field"):
        return _vectors(cells)
    try:
        if kinds.is_dictionary(kind) and kind.ordered:
            whole = cells.unify_dictionaries().combine_chunks()
            levels = _as_text(whole.dictionary)
            return pa.chunked_array([pa.DictionaryArray.from_arrays(whole.indices, levels, ordered=True)])
        if kinds.is_dictionary(kind):
            return cells.cast(pa.dictionary(pa.int32(), pa.large_string()))
        texts = _times_as_text(cells) if kinds.is_timestamp(kind) else _as_text(cells)
    except pa.ArrowException:
        return _as_written(cells.to_pylist())
    return _written_vectors(texts)


def _as_text(cells: ArrowArray) -> ArrowArray:
    """Equal values give equal text, whatever the unit of a time or the scale of a decimal."""
    import pyarrow as pa
    import pyarrow.compute as pc

    texts = cells if pa.types.is_string(cells.type) else cells.cast(pa.large_string())
    if pa.types.is_boolean(cells.type):
        return pc.utf8_capitalize(texts)
    if pa.types.is_timestamp(cells.type) and cells.type.tz is None:  # as below, in a tenth of the time
        if cells.type.unit != "s":
            texts = pc.ascii_rtrim(pc.ascii_rtrim(texts, "0"), ".")
        return pc.replace_substring_regex(texts, " 00:00:00$", "")
    if pa.types.is_timestamp(cells.type) or pa.types.is_time(cells.type) or pa.types.is_decimal(cells.type):
        trailing_zeros = r"(?:(\.\d*[1-9])0+|\.0+)(Z|[+-]\d{4})?$"
        texts = pc.replace_substring_regex(texts, trailing_zeros, r"\1\2")
        return pc.replace_substring_regex(texts, _MIDNIGHT, "")
    return texts


def _times_as_text(times: "pa.ChunkedArray") -> "pa.ChunkedArray":
    """Many rows share a date, and writing one is slow, so each is written once."""
    import pyarrow as pa

    encoded = times.combine_chunks().dictionary_encode()
    return pa.chunked_array([pa.DictionaryArray.from_arrays(encoded.indices, _as_text(encoded.dictionary))])


def _written_vectors(texts: "pa.ChunkedArray") -> Cells:
    """A text file holds a vector as [0.2, 0.8]. Other text is left as it is."""
    import pyarrow as pa
    import pyarrow.compute as pc

    first = texts[0].as_py() if len(texts) else None
    if not re.fullmatch(r"\[ *[-\d][-+\d.eE, ]*\]", first or ""):
        return texts
    try:
        vectors = pc.split_pattern_regex(pc.utf8_trim(texts, "[] "), "[, ]+").cast(pa.list_(pa.float64()))
    except pa.ArrowInvalid:
        return texts
    numbers = _vectors(vectors)
    has_fractions = isinstance(numbers, np.ndarray) and (np.floor(numbers) < numbers).any()
    return numbers if has_fractions else texts  # [10, 20] is the name of a range


def _vectors(cells: "pa.ChunkedArray") -> Cells:
    import pyarrow as pa
    import pyarrow.compute as pc

    lengths = to_numpy(pc.list_value_length(cells), missing=0)
    width = int(lengths.max(initial=0))
    numeric = pa.types.is_floating(cells.type.value_type) or pa.types.is_integer(cells.type.value_type)
    if not numeric or not width or not np.isin(lengths, (0, width)).all():
        return _as_written(cells.to_pylist())  # refused with its place, if it is ever used as numbers
    numbers = to_numpy(pc.list_flatten(cells))
    vectors = np.full((len(cells), width), np.nan, numbers.dtype if numbers.dtype.kind == "f" else float)
    vectors[lengths > 0] = numbers.reshape(-1, width)
    return vectors[:, 0] if width == 1 else vectors
