"""Any sequence of values as the cells of a `Column`: numpy numbers or Arrow text."""

import re
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.reading.arrays import to_numpy
from reportgen.reading.wording import shown

_MIDNIGHT = r"[ T]00:00:00(\.0+)?Z?$"


def cells_of(values: Any, name: object) -> Any:
    library = type(values).__module__.partition(".")[0]
    if library == "polars" and hasattr(values, "dtype"):
        return arrow_cells(values.to_arrow())
    if library == "pyarrow":
        return arrow_cells(values)
    if library == "numpy" and hasattr(values, "mask"):
        values = values.tolist()
    if library == "pandas" and hasattr(values, "cat") and not isinstance(values.cat.categories.dtype, np.dtype):
        values = values.cat.rename_categories(str)  # such as the ranges of pandas.cut
    if library == "pandas" and not isinstance(getattr(values, "dtype", np.dtype(float)), np.dtype):
        return _object_cells(values)
    if isinstance(values, list | tuple) and any(isinstance(value, str) for value in values):
        return _object_cells(values)
    try:
        array = np.asarray(values)
    except ValueError:  # vectors of unequal length
        return _object_cells(values)
    array = array[:, 0] if array.shape[1:] == (1,) else array
    if array.ndim > (2 if array.dtype.kind in "biuf" else 1):
        raise InputError(f"Column {shown(name)} has the shape {array.shape}. Give one value or vector per row.")
    if isinstance(values, list | tuple) and array.dtype.kind == "f" and array.ndim == 1 and (abs(array) > 2**53).any():
        return _text_cells(values)  # numpy has rounded any big integer among the floats
    return array if array.dtype.kind in "biuf" else _object_cells(array)


def _object_cells(values: Any) -> Any:
    import pyarrow as pa

    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):  # mixed types
        return _text_cells(values)
    return _text_cells(values) if isinstance(array.type, pa.BaseExtensionType) else arrow_cells(array)


def _text_cells(values: Any) -> Any:
    import pyarrow as pa

    return pa.chunked_array([[text_of(value) for value in values]], pa.string())


def text_of(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else re.sub(_MIDNIGHT, "", str(value).removesuffix(".0"))


def arrow_cells(cells: Any) -> Any:
    import pyarrow as pa

    kinds = pa.types
    cells = cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
    kind = cells.type
    if kinds.is_floating(kind) or ((kinds.is_integer(kind) or kinds.is_boolean(kind)) and not cells.null_count):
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
        texts = _as_text(cells)
    except pa.ArrowException:
        return _text_cells(cells.to_pylist())
    return _written_vectors(texts)


def _as_text(cells: Any) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc

    texts = cells if pa.types.is_string(cells.type) else cells.cast(pa.large_string())
    if pa.types.is_boolean(cells.type):
        return pc.utf8_capitalize(texts)
    if pa.types.is_timestamp(cells.type):
        return pc.replace_substring_regex(texts, rf"{_MIDNIGHT}|\.0+$", "")
    return texts


def _written_vectors(texts: Any) -> Any:
    """A text file holds a vector as [0.2, 0.8]. Other text is left as it is."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if not re.fullmatch(r"\[ *[-\d][-+\d.eE, ]*\]", (texts[0].as_py() or "") if len(texts) else ""):
        return texts
    try:
        vectors = pc.split_pattern_regex(pc.utf8_trim(texts, "[] "), "[, ]+").cast(pa.list_(pa.float64()))
    except pa.ArrowInvalid:
        return texts
    numbers = _vectors(vectors)
    has_fractions = isinstance(numbers, np.ndarray) and (np.floor(numbers) < numbers).any()
    return numbers if has_fractions else texts  # [10, 20] is the name of a range


def _vectors(cells: Any) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc

    lengths = to_numpy(pc.list_value_length(cells), missing=0)
    width = int(lengths.max(initial=0))
    numeric = pa.types.is_floating(cells.type.value_type) or pa.types.is_integer(cells.type.value_type)
    if not numeric or not width or not np.isin(lengths, (0, width)).all():
        return _text_cells(cells.to_pylist())  # refused with its place, if it is ever used as numbers
    vectors = np.full((len(cells), width), np.nan)
    vectors[lengths > 0] = to_numpy(pc.list_flatten(cells)).reshape(-1, width)
    return vectors[:, 0] if width == 1 else vectors
