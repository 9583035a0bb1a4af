"""The supported languages: their detection, stop lists and stemmers."""

import tomllib
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import Stemmer

LANGUAGES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
#: The name for English with Porter's original stemmer, as in the papers.
PORTER = "porter"
_SAMPLE_TEXTS, _SAMPLE_CHARACTERS = 100, 200
# The detector is unreliable on a few words, and then reports a low probability.
_MIN_PROBABILITY = 0.5
# Every rule of Porter's algorithm needs one of these suffixes, so other words can skip the slow stemmer.
_PORTER_SUFFIXES = (
    *("s", "e", "y", "ed", "ing", "ll", "al", "ful", "er", "ator", "ic", "ion", "ism", "ant", "ent", "ou"),
    *("nci", "li", "iti", "logi"),
)


def detect_language(texts: Iterable[str]) -> str | None:
    """Return the main language of `texts`, or None if it is uncertain or not in `LANGUAGES`."""
    # Sorting makes the sample independent of the order of the texts.
    prefixes = sorted({text.strip()[:_SAMPLE_CHARACTERS] for text in texts})
    sample = " ".join(prefixes[:: len(prefixes) // _SAMPLE_TEXTS + 1])
    code, probability = _load_detector().classify(sample)
    names = (name for name, entry in LANGUAGES.items() if code in entry["codes"])
    return next(names, None) if probability >= _MIN_PROBABILITY else None


@cache
def _load_detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def has_stemmer(language: str) -> bool:
    """Return whether `language` has a stemmer. If not, English rules apply to its words in Latin script."""
    return language in Stemmer.algorithms()


def get_stop_words(language: str) -> list[str]:
    """Return the function words of `language`."""
    names = {"english" if language == PORTER else language, *([] if has_stemmer(language) else ["english"])}
    return [word for name in names for word in LANGUAGES[name]["stop_words"].split()]


def build_stemmer(language: str) -> Callable[[str], str]:
    """Return the function that maps a case-folded word to its stem."""
    if language != PORTER:
        return Stemmer.Stemmer(language if has_stemmer(language) else "english", maxCacheSize=0).stemWord
    from nltk.stem import PorterStemmer

    porter = PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS).stem
    return lambda word: porter(word) if word.endswith(_PORTER_SUFFIXES) else word
