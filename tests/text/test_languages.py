import pytest
import Stemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from textclust import TextVectorizer
from textclust.text.languages import LANGUAGES, build_stemmer, detect_language, get_stop_words
from textclust.text.tokenizer import Tokenizer


def tokenize(text, **options):
    return next(Tokenizer(**options).tokenize([text]))


@pytest.mark.parametrize(
    ("language", "text", "function_word", "kept_words"),
    [
        ("english", "The parcel has not arrived at the office", "the", "not no never work"),
        ("german", "Das Paket ist noch nicht im Büro angekommen", "das", "nicht kein gut zeit"),
        ("french", "Le colis n'est pas encore arrivé au bureau", "le", "pas jamais état personne"),
        ("spanish", "El paquete todavía no ha llegado a la oficina", "el", "no nunca trabajo bueno"),
        ("italian", "Il pacco non è ancora arrivato in ufficio", "il", "non mai lavoro gente"),
        ("russian", "Посылка до сих пор не пришла в офис", "до", "не нет жизнь"),
        ("turkish", "Paket henüz ofise gelmedi ve çok geç oldu", "ve", "değil yok"),
    ],
)
def test_detection_and_stop_list(language, text, function_word, kept_words):
    vectorizer = TextVectorizer().fit([text])
    assert vectorizer.language_ == language
    assert function_word not in vectorizer.vocabulary_
    assert tokenize(kept_words, language=language, stem=False) == kept_words.split()


@pytest.mark.parametrize("text", ["alpha beta gamma", "t1 t2", ""])
def test_few_words_give_no_language(text):
    assert detect_language([text]) is None


def test_every_stemmer_has_a_stop_list():
    variants = {"porter", "dutch_porter", "earlymodernenglish"}
    assert set(Stemmer.algorithms()) - variants <= LANGUAGES.keys()


@pytest.mark.parametrize("language", LANGUAGES)
def test_stop_words_are_dropped_and_stemmers_have_no_state(language):
    words = get_stop_words(language)
    assert tokenize(" ".join(words), language=language) == []
    stem = build_stemmer(language)
    assert list(map(stem, words)) == [build_stemmer(language)(word) for word in words]


def test_english_names_the_list_of_scikit_learn():
    words = ["bill", "fire", "not", "cat", "just", "does"]
    assert tokenize(" ".join(words), stop_words="english", stem=False) == [
        word for word in words if word not in ENGLISH_STOP_WORDS
    ]


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("turkish", "İSTANBUL istanbul İstanbul'da"),
        ("korean", "책을 책이 책은 책에서"),
        ("korean", "고양이 고양이는 고양이를"),
        ("arabic", "كتاب كـتاب كِتَابٌ"),
        ("french", "économie l'économie d\u2019économies"),
        ("english", "can't cannot won\u2019t dont not"),
    ],
)
def test_spellings_share_a_term(language, spellings):
    assert set.intersection(*(set(tokenize(word, language=language)) for word in spellings.split()))
