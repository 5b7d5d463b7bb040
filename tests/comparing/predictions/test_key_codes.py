import numpy as np
import pytest

from reportgen.comparing.predictions import key_codes
from reportgen.reading.formats.memory import memory_table

GAPS = (None, "", "NA")


@pytest.mark.parametrize(
    "pool",
    [
        [f"case-{number}" for number in range(300)] + ["7", "é", "año", *GAPS],
        [f"{number}@example.org" for number in range(300)],
        [10**14 + 10**9 * number + step for number in range(100) for step in range(3)],
        [sign * 2**62 + step for sign in (-1, 1) for step in range(100)],
        [2**60 + 1001 * number + step for number in range(100) for step in range(2)],
        [*range(100), *(2**53 - step for step in range(1, 100))],
    ],
)
def test_codes_are_equal_just_where_keys_are(monkeypatch, pool):
    monkeypatch.setattr(key_codes, "TEXTS_IN_A_PILE", 20)
    rng = np.random.default_rng(0)
    first, second = ([pool[at] for at in rng.integers(len(pool), size=size)] for size in (900, 400))
    found = key_codes.key_codes(*([memory_table({"id": keys})["id"]] for keys in (first, second)))
    pairs = set(zip(first + second, np.r_[found.first, found.second].tolist(), strict=True))
    assert all((code == -1) == (key in GAPS) and code < found.size for key, code in pairs)
    keyed = [(key, code) for key, code in pairs if code >= 0]
    assert len(keyed) == len({key for key, _ in keyed}) == len({code for _, code in keyed})
