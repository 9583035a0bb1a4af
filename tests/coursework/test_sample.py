import hashlib
import json

import numpy as np
import pytest

from textclust.coursework.sample import draw_sample
from textclust.errors import InputError


@pytest.mark.parametrize(
    ("student", "secret_topics", "expected_digest"),
    [
        ("", False, "bcb66f347a1b29ea"),
        ("007", False, "637609ce6f57e888"),
        ("007", True, "699ab01f2816a0f9"),
        ("Zoë Li", False, "a6a41acb13de798e"),
        ("Zoë Li", True, "e971fde2807d715f"),
    ],
)
def test_samples_equal_those_of_the_release(student, secret_topics, expected_digest):
    """The digests were computed at commit bef9945. Marked work depends on them, so never update them."""
    arrays = [array.tolist() for array in draw_sample(student, secret_topics)]
    assert hashlib.sha256(json.dumps(arrays).encode()).hexdigest()[:16] == expected_digest


def test_case_whitespace_and_unicode_form_do_not_change_the_sample():
    assert np.array_equal(draw_sample("Zoë  Li").counts, draw_sample(" ZOE\u0308\xa0li ").counts)


def test_student_must_be_a_string():
    assert not np.array_equal(draw_sample("007").topics, draw_sample("7").topics)
    with pytest.raises(InputError, match="put it in quotes"):
        draw_sample(7)


def test_samples_vary_and_have_the_documented_properties():
    samples = [draw_sample(str(number), secret_topics=True) for number in range(20)]
    assert {len(set(sample.topics)) for sample in samples} == {3, 4, 5}
    for counts, topics, terms in samples:
        assert counts.shape == (len(topics), len(terms))
        assert np.count_nonzero(counts, axis=0).min() == 2
        assert counts.any(axis=1).all()
        assert np.bincount(topics).min() >= 60
        assert np.count_nonzero(np.diff(topics)) > len(topics) / 2
    assert len(set(draw_sample("0").topics)) == 5
