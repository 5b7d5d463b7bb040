"""Arrays that are passed as keywords, such as truth= and score=, as a table."""

from collections.abc import Mapping
from typing import Any

from reportgen.errors import InputError
from reportgen.reading.formats.cells import named_parts

COLUMN_ROLES = (
    "truth",
    "score",
    "predicted",
    "weight",
    "exposure",
    "count",
    "by",
    "cluster",
    "fold",
    "sample",
    "time",
    "grade",
    "duration",
)


def table_of_arrays(keywords: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """An array becomes a column named after its role, and a mapping of arrays gives several models or groupings."""
    given = {role: keywords[role] for role in COLUMN_ROLES if keywords.get(role) is not None}
    if "truth" not in given or any(isinstance(it, str) for it in given.values()):
        raise InputError("There are no predictions. Pass a path or a table first, or arrays as truth= and score=.")
    table: dict[str, Any] = {}
    names: dict[str, Any] = {}
    for role, value in given.items():
        several = _several(role, value)
        columns = {role: value} if several is None else several
        if repeated := table.keys() & columns:
            raise InputError(f"Two arrays are named {repeated.pop()!r}. Rename one.")
        table |= columns
        names[role] = role if several is None else list(several)
    return table, keywords | names


def _several(role: str, value: object) -> dict[str, object] | None:
    """The arrays in a mapping or a table, by name. A table of several scores stays whole: it is one model's classes."""
    if isinstance(value, Mapping):
        return {str(name): it for name, it in value.items()}
    columns = named_parts(value)
    if role == "score" and len(columns) == 1:
        return columns
    return columns if role in ("predicted", "by") and len(columns) > 1 else None
