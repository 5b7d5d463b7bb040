import pytest

from reportgen.findings.dispersion import BiasedPart, p_values_at_one_dispersion
from reportgen.findings.significance import ROOT, Uncertain, holm, the_others, two_sided


def test_holm_gives_what_r_does():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@pytest.mark.parametrize("confidence", [0.9, 0.99])
def test_a_bound_has_the_p_value_of_its_interval(confidence):
    estimate = Uncertain.of(1.5, 1.2, 2.4, confidence, ROOT)
    assert [estimate.p_value(1.2), estimate.p_value(2.4)] == pytest.approx([1 - confidence] * 2)


def test_the_others_are_weighted_by_inverse_variance():
    others = the_others([Uncertain(0, 1e-12, 1e-12), Uncertain(1, 1, 1), Uncertain(6, 2, 2)])[0]
    assert (others.value, others.error) == pytest.approx((2, 0.8**0.5))


@pytest.mark.parametrize("power", [0, 1, 2])
def test_without_a_family_the_power_of_the_variance_is_found(power):
    errors = {mean: 0.1 * mean ** (power / 2) for mean in (1, 3, 10, 30)}
    parts = [BiasedPart(100, mean - 2 * it, Uncertain(2 * it, it, it)) for mean, it in errors.items()]
    assert p_values_at_one_dispersion(parts, None) == pytest.approx([two_sided(2)] * 4)
