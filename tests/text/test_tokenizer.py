import re
import unicodedata

import numpy as np
import pytest
from nltk.stem import PorterStemmer

from textclust.corpora.datasets import find_corpus_directory
from textclust.errors import InputError
from textclust.text.tokenizer import Tokenizer


def tokenize(text, **options):
    return next(Tokenizer(**options).tokenize([text]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The CAT's well_fed, x 42 b2b 3rd a1b2c3", "cat fed b2b"),
        ("“Café”—cafe\u0301\u00a0CAFÉ", "café café café"),
        ("ﬁnance \uff21\uff29 Acme™ eco\u00adnomy", "finance ai acme economy"),
        ("Straße STRASSE İstanbul", "strasse strasse istanbul"),
        ("Привет, МИР!", "привет мир"),
        ("हिन्दी भाषा। १२३", "हिन्दी भाषा"),
        ("\x1b[1;31mred\x1b[0m alert", "red alert"),
        ("한국 경제", "한국 경제"),
        ("经济增长。猫", "经济 济增 增长 猫"),
        ("iPhone手机2024年", "iphone 手机 年"),
        ("コーヒー", "コー ーヒ ヒー"),
        ("กินข้าว", "กิน นข้ ข้า าว"),
        ("cat😀dog\ud800fox\u200bowl", "cat dog fox owl"),
    ],
)
def test_words_of_any_script(text, expected):
    assert tokenize(text, stem=False) == expected.split()


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("the ponies", {}, "poni"),
        ("the ponies", {"stop_words": None}, "the poni"),
        ("Über don't the", {"stop_words": ["ÜBER", "Don't"]}, "the"),
        ("ties ox", {"min_length": 3}, "tie"),
        ("b2b 42", {"keep_numbers": True}, "b2b 42"),
        ("naïve café", {"ascii_only": True}, "na ve caf"),
        ("e-mail box", {"ascii_only": True, "stop_words": ["e-mail"]}, "box"),
        ("didn't C++ 5G COVID-19", {"skip_cleaning": "spelling", "stop_words": None}, "didn covid"),
        ("generously", {"language": "porter"}, "gener"),
        ("das System", {"ascii_only": True, "language": "german"}, "system"),
        ("Häuser Haus", {"language": "German"}, "haus haus"),
        ("four", {"language": "french"}, "four"),
        ("the generously", {"language": "english"}, "generous"),
    ],
)
def test_options(text, options, expected):
    assert tokenize(text, **options) == expected.split()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"language": "klingon"}, "unknown language.*german"),
        ({"stop_words": "the"}, "unknown stop list"),
        ({"stop_words": [1]}, "list of words"),
        ({"stop_words": True}, "list of words"),
        ({"min_length": -1}, "min_length"),
    ],
)
def test_invalid_options_raise(options, message):
    with pytest.raises(InputError, match=message):
        Tokenizer(**options)


def test_skipping_the_stemmer_changes_no_stem():
    text = " ".join(
        path.read_text(encoding="latin-1") for path in find_corpus_directory("bbc").glob("*/*.txt")
    )
    words = set(re.findall("[a-z]+", text.lower()))
    suffixes = "enci anci bli alli entli eli ousli aliti iviti biliti iciti logi izer ator alism ful ou ment"
    words |= {"formal" + suffix for suffix in suffixes.split()}
    stem, porter = (
        Tokenizer(language="porter").build_stemmer(),
        PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS).stem,
    )
    assert len(words) > 20_000
    assert [word for word in words if stem(word) != porter(word)] == []


@pytest.mark.parametrize("seed", range(10))
def test_tokens_are_invariant_to_case_and_normal_form(seed):
    text = "".join(np.random.default_rng(seed).choice(list("abeséüñждλ경经济1  .-\n\u00a0"), 300))
    expected = tokenize(text)
    assert expected
    for variant in (text.upper(), unicodedata.normalize("NFD", text), f"\ufeff{text}\r\n"):
        assert tokenize(variant) == expected
