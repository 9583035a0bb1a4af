"""Split a text into words, drop the stop words and stem the rest.

For speed, a text is only split into raw tokens, at ASCII whitespace and punctuation. Unicode handling,
filtering and stemming run once per distinct raw token or word, not once per occurrence.
"""

import itertools
import string
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import regex

from textclust.errors import InputError
from textclust.text import languages
from textclust.text.cleaning import CLEANING_STEPS, parse_steps
from textclust.text.languages import LANGUAGES, PORTER
from textclust.validation import validate_choice, validate_integer

_UNSPACED = r"[[\p{L}\p{Nl}]&&[\p{scx=Hani}\p{scx=Hira}\p{scx=Kana}\p{Thai}\p{Laoo}\p{Khmr}\p{Mymr}\p{Yiii}]]"
_SPACED = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_WORD = rf"[a-z]\+\+|[cfj]#|{_SPACED}[{_SPACED}\p{{M}}]*"
_WORD_RUN = regex.compile(rf"((?:{_UNSPACED}\p{{M}}*)+)|({_WORD})", regex.V1)
_IS_NGRAM = regex.compile(rf"{_UNSPACED}|[가-힣]", regex.V1).match
_CHARACTER = regex.compile(r"\P{M}\p{M}*")
_DIGIT = regex.compile(r"\p{N}")
# A number, an ordinal, a time of day, or a serial number. 5G and H1N1 are none of these.
_NUMBER = regex.compile(r"^\p{N}+(?:st|nd|rd|th|s|am|pm)?$|\p{N}{5}|^(?:\P{N}*+\p{N}++){3}")
# Normalising would join a symbol such as the trade mark sign to its word, as letters.
_SEPARATOR = regex.compile(r"[\p{So}\u200b]")
# In text copied from a terminal, an ANSI colour code would become a prefix of the next word.
_ANSI_COLOUR_CODE = regex.compile(r"\x1b\[[0-9;]*m")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")

# The rules of the "spelling" step.
_APOSTROPHE = regex.compile(r"[\u2018\u2019\u02bc\u00b4`]")
_OPTIONAL_MARK = regex.compile(r"[\u064b-\u065f\u0670\u0640[\p{Hebrew}&&\p{Mn}]]", regex.V1)
_CLITIC = regex.compile(r"(?<=\w)'(?:s|ve|ll|re|d|m)\b|(?<=n)'(?=t\b)")
_TURKISH_SUFFIX = regex.compile(r"(?<=\w)'\w+")
_HYPHEN_BEFORE_NUMBER = regex.compile(r"(?<=\p{L})[-\u2010\u2013](?=\d{1,3}\b)")
_AUXILIARIES = "do does did is are was were has have had could should would must might need ca wo sha ai"
_NEGATIONS = {"cannot", *(f"{verb}nt" for verb in _AUXILIARIES.split())}
_HANGUL_RUN = regex.compile(r"([가-힣]+)")
_KOREAN_PARTICLE = regex.compile(
    r"(?<=.)(?:(?:에서|에게|으로|부터|까지|에|로|와|과)[는도의]?|[은는이가을를의도])$"
)


@dataclass(frozen=True)
class Tokenizer:
    """The rules that turn a text into terms. `TextVectorizer` documents the fields."""

    stop_words: str | Collection[str] | None = "auto"
    stem: bool = True
    language: str | None = None
    min_length: int = 2
    keep_numbers: bool = False
    ascii_only: bool = False
    skip_cleaning: str | Collection[str] = ()

    def __post_init__(self) -> None:
        validate_integer(self.min_length, "min_length")
        for option in ("stem", "keep_numbers", "ascii_only"):
            if getattr(self, option) not in (True, False):
                raise InputError(f"{option} must be True or False, not {getattr(self, option)!r}")
        object.__setattr__(self, "skip_cleaning", parse_steps(self.skip_cleaning))
        if self.language is not None or self.ascii_only:
            language = validate_choice(self.language or PORTER, (*LANGUAGES, PORTER), "language")
            object.__setattr__(self, "language", language)
        if isinstance(self.stop_words, str):
            list_name = validate_choice(self.stop_words, ("auto", *LANGUAGES), "stop list")
            object.__setattr__(self, "stop_words", list_name)
        elif self.stop_words is not None:
            words = tuple(self.stop_words) if isinstance(self.stop_words, Iterable) else (self.stop_words,)
            if not all(isinstance(word, str) for word in words):
                raise InputError("stop_words must be 'auto', a language, None or a list of words")
            object.__setattr__(self, "stop_words", frozenset(words))

    @cached_property
    def cleaning_steps(self) -> frozenset[str]:
        """The steps that apply. doc2mat, which `ascii_only` follows, has none."""
        return frozenset(() if self.ascii_only else CLEANING_STEPS).difference(self.skip_cleaning)

    def split_raw_tokens(self, text: str) -> list[bytes]:
        """Split `text` at ASCII whitespace and punctuation, and lowercase its ASCII letters."""
        if "\x1b" in text and not self.ascii_only:
            text = _ANSI_COLOUR_CODE.sub("", text)
        if self.language == "turkish":
            text = unicodedata.normalize("NFC", text).replace("I", "\u0131")
        return text.encode(errors="replace").translate(self._byte_table).split()

    def extract_words(self, raw_token: bytes) -> list[str]:
        """Return the words in `raw_token` that pass the filters."""
        word = raw_token.decode()
        if raw_token.isalpha() and word not in _NEGATIONS:
            return [word] if len(word) >= self.min_length and word not in self._stop_list else []
        return [word for word in self._split_words(word) if self._passes_filters(word)]

    def build_stemmer(self) -> Callable[[str], str]:
        """Return the function that maps a word to its case-folded stem."""
        if not self.stem:
            return str.casefold
        stem = languages.build_stemmer(self.language or "english")
        return lambda word: stem(word.casefold()) or word

    def tokenize(self, texts: Iterable[str]) -> Iterator[list[str]]:
        """Yield the stems of each text, in order of occurrence. The texts are not cleaned."""
        stem = self.build_stemmer()
        get_stems = cache(lambda raw_token: [stem(word) for word in self.extract_words(raw_token)])
        for text in texts:
            yield list(itertools.chain.from_iterable(map(get_stems, self.split_raw_tokens(text))))

    def _split_words(self, token: str) -> Iterator[str]:
        unifies_spelling = "spelling" in self.cleaning_steps
        if not token.isascii():
            token = _OPTIONAL_MARK.sub("", _APOSTROPHE.sub("'", token)) if unifies_spelling else token
            token = unicodedata.normalize("NFKC", _INVISIBLE.sub("", _SEPARATOR.sub(" ", token)))
            # Lowercasing the Turkish dotted I leaves a combining dot after the i.
            token = token.lower().replace("i\u0307", "i")
        if unifies_spelling and not token.isalnum():
            token = (_TURKISH_SUFFIX if self.language == "turkish" else _CLITIC).sub("", token)
            token = _HYPHEN_BEFORE_NUMBER.sub("", token)
        for unspaced, word in _WORD_RUN.findall(token):
            if unspaced:
                yield from _split_bigrams(_CHARACTER.findall(unspaced))
            elif unifies_spelling and word[-1] >= "가":
                yield from _split_korean_word(word)
            else:
                is_negation = word in _NEGATIONS and self.language in (None, "english", PORTER)
                yield "not" if unifies_spelling and is_negation else word

    def _passes_filters(self, word: str) -> bool:
        if word.casefold() in self._stop_list:
            return False
        if len(word) < self.min_length:
            return bool(_IS_NGRAM(word))
        number_pattern = _NUMBER if "spelling" in self.cleaning_steps else _DIGIT
        return self.keep_numbers or word.isalpha() or not number_pattern.search(word)

    @cached_property
    def _byte_table(self) -> bytes:
        kept = string.ascii_letters + string.digits + ("'+#-" if "spelling" in self.cleaning_steps else "")
        is_kept = [chr(code) in kept or (code >= 128 and not self.ascii_only) for code in range(256)]
        return bytes(code if is_kept[code] else ord(" ") for code in range(256)).lower()

    @cached_property
    def _stop_list(self) -> frozenset[str]:
        entries = self.stop_words or ()
        follows_doc2mat = self.ascii_only and self.language in (PORTER, "english")
        if entries == "english" or (entries == "auto" and follows_doc2mat):
            return load_english_stop_words()
        if isinstance(entries, str):
            entries = languages.get_stop_words((self.language or "english") if entries == "auto" else entries)
        # Stop words are tokenized like the texts; otherwise "Don't" and "Über" would never match.
        tokens = (token.decode() for entry in entries for token in self.split_raw_tokens(entry))
        return frozenset(word.casefold() for token in tokens for word in self._split_words(token))


def load_english_stop_words() -> frozenset[str]:
    """Return scikit-learn's stop list, which `stop_words="english"` names."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS)


def _split_bigrams(characters: Collection[str]) -> Iterable[str]:
    return map("".join, itertools.pairwise(characters)) if len(characters) > 1 else characters


def _split_korean_word(word: str) -> Iterator[str]:
    """Yield the syllable bigrams of `word` without its particle. Other scripts in `word` stay whole."""
    stem = _KOREAN_PARTICLE.sub("", word)
    if len(stem) == 1 and len(word) == 2:
        yield word  # The last syllable may belong to the noun and only resemble a particle.
    for index, run in enumerate(_HANGUL_RUN.split(stem)):
        yield from _split_bigrams(run) if index % 2 else filter(None, [run])
