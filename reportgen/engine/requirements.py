"""`--require`: conditions on values and bounds."""

import operator
from collections.abc import Iterator, Sequence

from reportgen.errors import InputError
from reportgen.measures import MEASURES
from reportgen.measures.registry import UNIT
from reportgen.options.values import Condition
from reportgen.result import Decision, Requirement, Row

OPERATORS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "==": operator.eq}
ROUNDING = 14  # significant digits: 0.7999999999999999 from a sum of weights meets >=0.8


def judge(condition: Condition, rows: Sequence[Row], decisions: Sequence[Decision]) -> Iterator[Requirement]:
    """One verdict for each row that the condition names. `*` names every class or group."""
    wanted: dict[str, str | None] = {"at": None, "group": None, "versus": None, "model": "*", **dict(condition.filters)}
    bound = bound_of(condition)
    of_measure = [row for row in rows if row.id == condition.id]
    named = [row for row in of_measure if all(names(label, getattr(row, key)) for key, label in wanted.items())]
    for row in named:
        found = getattr(row, condition.part)
        met = found is not None and OPERATORS[condition.operator](float(f"{found:.{ROUNDING}g}"), bound)
        yield Requirement(rule=condition.text, model=row.model, group=row.group, at=row.at, found=found, met=met)
    # A model without the measure, as when no threshold fits, cannot pass by its absence.
    models = [
        it for it in decisions if names(wanted["model"], it.model) and not (wanted["versus"] and it is decisions[0])
    ]
    lacking = [it for it in models if all(row.model != it.model for row in named)]
    if not named and (of_measure or not any(it.source == "nothing_fits" for it in lacking)):
        raise InputError(f"--require {condition.text!r} names no value here. {_remedy(condition, of_measure)}")
    yield from (Requirement(rule=condition.text, model=it.model, found=None, met=False) for it in lacking)


def bound_of(condition: Condition) -> float:
    """In the measure's own terms. A bound beyond its range would make a check that cannot fail."""
    measure, start = MEASURES[condition.id], f"--require {condition.text!r}: {condition.id}"
    low, high = UNIT if condition.part == "p_value" else measure.range
    bound = condition.bound
    if condition.is_percent and measure.unit == "percent":
        bound = float(f"{100 * bound:.{ROUNDING}g}")  # already a percentage
    elif condition.is_percent and high > 2:
        raise InputError(f"{start} is not a share. Write the number without %.")
    always_holds = {"<": bound > high, ">": bound < low, "=": False}[condition.operator[0]]
    if always_holds and "versus" not in dict(condition.filters):
        raise InputError(
            f"{start} runs from {low:g} to {high:g}. Give a bound in that range; a percentage needs its %."
        )
    return bound


def names(label: str | None, found: str | float | None) -> bool:
    if label is None or found is None:
        return label is found
    if isinstance(found, str) or label == "*":
        return label in ("*", found)
    try:
        return float(label) == found
    except ValueError:
        return False


def _remedy(condition: Condition, of_measure: Sequence[Row]) -> str:
    if not of_measure:
        return f"{condition.id} does not apply to these predictions; `reportgen metrics` lists what does."
    offers = {
        key: list(dict.fromkeys(getattr(row, key) for row in of_measure)) for key in ("at", "model", "group", "versus")
    }
    choices = [
        f"{key}={'|'.join(str(it) for it in found[:8] if it is not None)}"
        for key, found in offers.items()
        if found != [None]
    ]
    return f"Write {condition.id}[...] with {', '.join(choices)}."
