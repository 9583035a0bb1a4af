import pickle

import numpy as np
import pytest

from textclust import InputError, TextVectorizer
from textclust.text.cleaning import CLEANING_STEPS, clean_texts

WORDS = ("card", "parcel", "printer", "refund", "login")


def clean(texts, steps=CLEANING_STEPS):
    return [" ".join(text.split()) for text in clean_texts(texts, steps)[0]]


CASES = [
    ("markup", "<p>cat</p><p>d<b>og</b></p>", "cat dog"),
    ("markup", "<style>p {color: red}</style>cat<!-- note --><SCRIPT>run()</SCRIPT>", "cat"),
    ("markup", "cat<br>dog <img src='x.png' alt=owl>", "cat dog"),
    ("markup", "&lt;a href=&quot;x&quot;&gt;cat&lt;/a&gt; &amp;amp; caf&#233;", "cat & café"),
    ("markup", "[b]cat[/b] [url=x]dog[/url]", "cat dog"),
    ("links", "see (HTTPS://example.org/a?b=c) bit.ly/x1 example.com/a, a.b+c@mail.example.org", "see ("),
    ("links", "请看http://example.org/a经济", "请看 经济"),
    ("quotes", "cat\n\nOn 3 May 2024, Jo Park wrote:\n> dog\n>> owl\nfox", "cat fox"),
    ("quotes", "cat\r\n-----Original Message-----\r\nFrom: Jo\r\ndog", "cat"),
    ("boilerplate", "cat\n\nKind regards,\nJo Park\nNorthwind Ltd", "cat"),
    ("boilerplate", "cat\r\n-- \r\nJo Park\r\n", "cat"),
    ("spelling", "hos-\r\n  pital, Anglo-\nSaxon", "hospital, Anglo- Saxon"),
]


@pytest.mark.parametrize(("step", "text", "expected"), CASES)
def test_each_step_cleans_and_can_be_skipped(step, text, expected):
    assert clean([text]) == [expected]
    assert clean([text], set(CLEANING_STEPS) - {step}) == [" ".join(text.split())]


@pytest.mark.parametrize(
    "text",
    [
        "List<String> and #include <stdio.h>, if a<b and c>d",
        "R&D, terms&notes, x[i]",
        "ASP.NET/C# and/or Amazon.com, @jo, 1/2",
        "> only\n> quoted",
        "On Monday she wrote:\na letter",
        "Hello\nThanks\nThe card that I ordered has not arrived.",
        "Hello\nThanks\nWhere is my card?",
    ],
)
def test_content_is_kept(text):
    assert clean([text]) == [" ".join(text.split())]


def test_repeated_lines_ignore_case_numbers_and_punctuation():
    texts = [
        f"Ticket #{n} opened{'.' * n}\n{word}\n{'ACME' if n else 'Acme'}" for n, word in enumerate(WORDS)
    ]
    assert clean(texts) == list(WORDS)


def test_copies_do_not_make_a_line_repeated():
    assert clean(["cat\ndog"] * 20) == ["cat dog"] * 20


def test_text_of_repeated_lines_keeps_the_rarest():
    texts = [f"{word}s\nSent from my phone" for word in (*WORDS, "cat", "dog")]
    texts += [f"Where is my card?\nSent from my phone{'!' * count}" for count in range(3)]
    assert clean(texts)[-3:] == ["Where is my card?"] * 3


def test_repeated_subject_is_kept():
    assert clean([f"Billing\f{word}\nAcme" for word in WORDS]) == [f"Billing {word}" for word in WORDS]


def test_signature_on_the_same_line_needs_no_full_stop_before_it():
    texts = [f"{first} {second}" for first in WORDS for second in WORDS]
    signed = [f"{text}{'?' * (index > 3)} Sent from my phone" for index, text in enumerate(texts)]
    assert [text.rstrip("?") for text in clean(signed)] == texts


def test_fitted_vectorizer_cleans_new_texts_alike():
    vectorizer = TextVectorizer().fit([f"{word}\nAcme printer team" for word in WORDS])
    assert (vectorizer.language_, vectorizer.ignored_lines_) == ("english", {"Acme printer team": 5})
    counts = pickle.loads(pickle.dumps(vectorizer)).transform(["<p>card</p>Acme printer team"])
    assert vectorizer.get_feature_names_out()[counts.indices].tolist() == ["card"]


@pytest.mark.parametrize("seed", range(10))
def test_cleaning_is_independent_of_text_order(seed):
    rng = np.random.default_rng(seed)
    parts = [*WORDS, "\n", "\n", ". ", " ", "<p>", "> ", "Thanks", "-", "\f", "@", "/", "1", "é", "&amp;"]
    texts = ["".join(rng.choice(parts, rng.integers(12))) for _ in range(300)]
    assert clean(texts) == clean(texts[::-1])[::-1]


@pytest.mark.parametrize("value", ["html", ["links", 1], True])
def test_unknown_step_raises(value):
    with pytest.raises(InputError, match="cleaning"):
        TextVectorizer(skip_cleaning=value).fit(["cat"])
