"""Between Arrow and numpy through their buffers, because pyarrow's own conversions spend half a second on pandas."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def to_numpy(cells: Any, missing: float = np.nan) -> NDArray[Any]:
    """Numbers or booleans. One chunk without nulls is not copied."""
    import pyarrow as pa

    if pa.types.is_boolean(cells.type):
        return to_numpy(cells.cast(pa.uint8()), missing=0).view(bool)
    kind = "f" if pa.types.is_floating(cells.type) else "i" if pa.types.is_signed_integer(cells.type) else "u"
    dtype = np.dtype(f"{kind}{cells.type.byte_width}")
    chunks = [chunk for chunk in getattr(cells, "chunks", [cells]) if len(chunk)]
    views = [np.frombuffer(chunk.buffers()[1], dtype, len(chunk), chunk.offset * dtype.itemsize) for chunk in chunks]
    values = views[0] if len(views) == 1 else np.concatenate([np.empty(0, dtype), *views])
    return np.where(to_numpy(cells.is_null()), missing, values) if cells.null_count else values


def to_arrow(values: NDArray[Any]) -> Any:
    import pyarrow as pa

    if values.dtype == bool:
        return to_arrow(values.view(np.uint8)).cast(pa.bool_())
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def code_type(labels: int) -> np.dtype[Any]:
    """Signed, since -1 marks a missing label."""
    return np.min_scalar_type(-labels - 1)


def tally(codes: NDArray[Any], labels: int) -> NDArray[Any]:
    """How often each code occurs, leaving out -1. In blocks, since bincount widens its input to 64 bits."""
    counts = np.zeros(labels + 1, np.int64)
    for start in range(0, len(codes), 2**20):
        counts += np.bincount(codes[start : start + 2**20].astype(np.intp) + 1, minlength=labels + 1)
    return counts[1:]


def recode(codes: NDArray[Any], new: list[int]) -> NDArray[Any]:
    """Code i becomes new[i], and -1 stays."""
    if new == list(range(len(new))):
        return codes
    return np.array([*new, -1], code_type(max(new) + 1))[codes]
