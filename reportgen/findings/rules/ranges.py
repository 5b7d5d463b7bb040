"""Rules on predicted values that are too high or too low in a part of their range.

Larger errors in a range are no fault, since outcomes often vary more where they are large. A bias there is.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from reportgen.findings.claims import Claim, Facts, Suspicion, only_the_strongest, rule, says
from reportgen.findings.dispersion import BiasedPart, p_values_at_one_dispersion
from reportgen.findings.rules.bias import LEAST_PART_OF_MAE, Miss, is_amount, least_bias, miss_of, power_of_the_family
from reportgen.findings.significance import Uncertain
from reportgen.texts import Message


class TestedRange(NamedTuple):
    part: BiasedPart
    miss: Miss
    test: Suspicion


@rule("range", "model")
def shape_of_the_bias(facts: Facts) -> Iterator[Claim]:
    """Predictions that are too spread out or wrongly curved are off in several ranges, and mostly both ways."""
    ranges = sorted(_ranges(facts), key=lambda it: it.test.p_value)
    if not ranges:
        return
    p_value = facts.lines("error_by_prediction")[0].get("shape_p_value", math.nan)
    if math.isnan(p_value):
        return
    clear = [it for it in ranges if it.test.matters and it.test.p_value < facts.significance]
    # A bias that all rows share has a shape too: a shift does in proportion, and a factor does in units.
    matters = bool(clear) and _clear_overall_bias(facts) is None
    yield Suspicion(_clearest_on_each_side(clear or ranges), p_value, matters)


def _clearest_on_each_side(ranges: list[TestedRange]) -> Message:
    too_high = [it.test.message for it in ranges if it.miss.bias.value > 0]
    too_low = [it.test.message for it in ranges if it.miss.bias.value <= 0]
    if not (too_high and too_low):
        return ranges[0].test.message
    of_too_low = {f"other_{name}": shown for name, shown in too_low[0].fields.items()}
    return Message("finding.range_both_ways", {**too_high[0].fields, **of_too_low})


@rule("range", "model", explained_by=(shape_of_the_bias,))
def bias_in_one_range(facts: Facts) -> Iterator[Claim]:
    ranges, overall = _ranges(facts), _clear_overall_bias(facts)
    at_one_dispersion = p_values_at_one_dispersion([it.part for it in ranges], power_of_the_family(facts))
    yield from only_the_strongest(
        replace(it.test, p_value=max(it.test.p_value, pooled, _p_of_sharing(it.miss, overall)))
        for it, pooled in zip(ranges, at_one_dispersion, strict=True)
    )


def _ranges(facts: Facts) -> list[TestedRange]:
    lines = facts.lines("error_by_prediction")
    if len(lines) < 2:
        return []
    of_amount = is_amount(facts)
    return [_tested(facts, line, of_amount=of_amount) for line in lines if not math.isnan(line["p_value"])]


def _tested(facts: Facts, line: dict[str, float], *, of_amount: bool) -> TestedRange:
    bias = Uncertain.of(line["bias"], line["lower"], line["upper"], facts.lookup.result.settings.confidence)
    miss = Miss(bias, line["observed"] if of_amount else None)
    message = says(
        "range_overestimates" if bias.value > 0 else "range_underestimates",
        low=facts.number(line["low"]),
        high=facts.number(line["high"]),
        predicted=facts.number(line["observed"] + line["bias"]),
        observed=facts.number(line["observed"]),
    )
    is_large = abs(bias.value) > miss.bar(LEAST_PART_OF_MAE * line["mae"])
    test = Suspicion(message, max(line["p_value"], miss.p_value), is_large)
    return TestedRange(BiasedPart(line["cases"], line["observed"], bias), miss, test)


def _clear_overall_bias(facts: Facts) -> Miss | None:
    miss = miss_of(facts, of_amount=is_amount(facts))
    if miss and miss.p_value <= facts.significance and abs(miss.bias.value) >= miss.bar(least_bias(facts)):
        return miss
    return None


def _p_of_sharing(part: Miss, overall: Miss | None) -> float:
    """A range is not to blame for a bias that all rows have, whether in units or in proportion."""
    if overall is None:
        return 0.0
    in_proportion = part.ratio.p_value(overall.ratio.value) if part.ratio and overall.ratio else 0
    return max(part.bias.p_value(overall.bias.value), in_proportion)
