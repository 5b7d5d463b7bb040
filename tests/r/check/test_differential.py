"""Python against live R on seeded random inputs. `make differential` runs 2,000 of them."""

import os

import numpy as np
import pytest
from inputs import checked, disagreements, random_case, small_weighted_groups

from reportgen import evaluate

SEEDS = range(int(os.environ.get("DIFFERENTIAL_INPUTS", "150")))


@pytest.mark.parametrize("seed", SEEDS)
def test_r_agrees_on_every_value_interval_and_curve(live_r, seed):
    result = checked(live_r, *random_case(seed))
    assert disagreements(result) == []
    assert result.parity.status == "agrees"


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 4])
def test_r_agrees_on_small_weighted_groups(live_r, seed):
    assert disagreements(checked(live_r, *small_weighted_groups(seed))) == []


def test_r_cuts_the_bounds_of_a_signed_measure_and_of_its_difference_to_their_range():
    scores = {"a": [[0.9, 0.1, 0], [0.1, 0.9, 0], [0.3, 0.3, 0.4]], "b": [[0.3, 0.4, 0.3], [0.4, 0.3, 0.3], [1, 0, 0]]}
    scores = {name: np.array(table) for name, table in scores.items()}
    result = evaluate(truth=[1, 0, 2], score=scores, measures="overconfidence", r=True).result
    assert [(row.low, row.high) for row in result.measures] == [(-1, 1), (-1, 1), (-2, 2)]
    assert disagreements(result) == []


def test_r_agrees_on_the_auc_when_the_only_censored_case_comes_first():
    result = evaluate(
        truth=[0, 0, 1, 1, 1, 1, 1, 1],
        score=[0.79, 0.98, 0.03, 0.12, 0.67, 0.8, 0.97, 0.92],
        duration=[5.4, 0.4, 7.1, 1.8, 0.6, 1.2, 2.9, 2.0],
        horizon=4,
        measures="roc_auc",
        r=True,
    ).result
    assert result.measures[0].r.low == pytest.approx(result.measures[0].low, abs=1e-9)
