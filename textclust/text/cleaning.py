"""Remove what would group documents by their source and not their topic: markup, links and boilerplate.

Each pattern runs in linear time, and only on a text that has one of its literal characters.
"""

import html
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

from textclust.errors import InputError
from textclust.text.boilerplate import BoilerplateFilter, count_repeated_lines
from textclust.validation import validate_choice

#: The steps that can be skipped. "spelling" also has rules in the tokenizer.
CLEANING_STEPS = ("markup", "links", "quotes", "boilerplate", "spelling")
#: Separates the fields of a document, such as its subject and body. Each is cleaned on its own.
FIELD_SEPARATOR = "\f"

# A bare <name> may be code, as in List<String>. Only these forms prove that a text has markup.
_MARKUP_EVIDENCE = re.compile(
    r"</[a-z][\w:-]*+\s*+>|<(?:br|hr|p|li|div|td|b|i)\s*+/?>|<[a-z][\w:-]*+(?:\s*+/>|\s++[\w:-]++=)|<!--",
    re.I,
)
_HIDDEN_ELEMENT = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b[^<>]*+>.*?(?:</\1\s*+>|\Z)", re.I | re.S)
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|font|sub|sup|mark|wbr)(?:\s[^<>]*+)?>", re.I)
_TAG = re.compile(r"<[/!?]?[a-z][^<>]*+>", re.I)
_BBCODE_TAG = re.compile(r"\[/?(?:b|i|u|url|img|quote|code|color|size|font|list)(?:=[^\[\]]*+)?\]", re.I)
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,32};)")

# The class ends before the CJK scripts, in which no space follows a link.
_LINK_TAIL = r"[!#-;=?-~\u00c0-\u06ff]*+"
_LINK = re.compile(
    rf"(?i:https?://|ftp://|www\.|mailto:){_LINK_TAIL}"
    rf"|(?<![\w.+-])[\w.+-]++(?:@[\w-]++\.[\w.-]++|(?<=\.(?:com|org|edu|gov))/{_LINK_TAIL}"
    rf"|(?<=\.(?:ly|co|io|be|gl|me|uk|de))/{_LINK_TAIL})",
    re.ASCII,
)
_QUOTED_REPLY = re.compile(
    r"^[ \t]*+>.*+|^(?:On|Am|Le|El|Op|Il|Em) (?=.{0,200}\d).{0,200}\n?.{0,100}"
    r"\b(?:wrote|schrieb.{0,100}|a écrit|escribió|schreef.{0,100}|ha scritto|escreveu) ?:[ \t]*+$"
    r"|^(?:-{2,9} ?Original Message ?-{2}|From: .{0,200}\nSent: )(?s:.*)",
    re.M,
)
_LINE_BREAK_HYPHEN = re.compile(r"[-\u00ad\u2010](?<=[^\W\d].)[ \t\r]*+\n\s*+(?=[^\W\dA-Z])")


@dataclass(frozen=True)
class Cleaning:
    """What `clean_texts` learnt and removed."""

    #: The result of `count_repeated_lines`.
    repeated_lines: Mapping[bytes, int]
    #: The number of documents that each step changed.
    document_counts: Mapping[str, int]
    #: How often each repeated line was removed, in its first spelling and in descending order.
    ignored_lines: Mapping[str, int]


def parse_steps(steps: str | Collection[str]) -> frozenset[str]:
    """Return the cleaning steps in a list or a comma-separated string. "all" names every step."""
    if not isinstance(steps, Iterable):
        raise InputError(f"skip_cleaning must be 'all' or a list of steps, not {steps!r}")
    names = filter(None, steps.split(",") if isinstance(steps, str) else steps)
    choices = {validate_choice(name, (*CLEANING_STEPS, "all"), "cleaning step") for name in names}
    return frozenset(CLEANING_STEPS if "all" in choices else choices)


def clean_texts(
    texts: list[str], steps: Collection[str], repeated_lines: Mapping[bytes, int] | None = None
) -> tuple[list[str], Cleaning]:
    """Apply `steps` to `texts`. Without `repeated_lines`, these are learnt from `texts`."""
    document_counts: dict[str, int] = {}

    def apply_step(step: str, clean: Callable[[str], str], texts: list[str]) -> list[str]:
        if step not in steps:
            return texts
        cleaned = [FIELD_SEPARATOR.join(map(clean, text.split(FIELD_SEPARATOR))) for text in texts]
        document_counts[step] = sum(map(str.__ne__, texts, cleaned))
        return cleaned

    for step, clean in (("markup", remove_markup), ("links", remove_links), ("quotes", remove_quotes)):
        texts = apply_step(step, clean, texts)
    if repeated_lines is None:
        fields = {part for text in texts for part in text.split(FIELD_SEPARATOR)}
        repeated_lines = count_repeated_lines(fields) if "boilerplate" in steps else {}
    boilerplate = BoilerplateFilter(repeated_lines)
    texts = apply_step("boilerplate", boilerplate.remove, texts)
    texts = apply_step("spelling", _join_hyphenated_words, texts)
    return texts, Cleaning(repeated_lines, document_counts, boilerplate.count_removed_lines())


def remove_markup(text: str) -> str:
    """Remove HTML, XML and BBCode tags, and decode entities. A block-level tag becomes a line break."""
    text = _remove_tags(text)
    if "&" in text:
        # Feeds often escape their HTML, so decoding can reveal more tags.
        text = _remove_tags(_ENTITY.sub(lambda match: html.unescape(f"&{match[1]}"), text))
    return _BBCODE_TAG.sub(" ", text) if "[" in text and "[/" in text else text


def _remove_tags(text: str) -> str:
    if "<" not in text or not _MARKUP_EVIDENCE.search(text):
        return text
    return _TAG.sub("\n", _INLINE_TAG.sub("", _HIDDEN_ELEMENT.sub(" ", text)))


def remove_links(text: str) -> str:
    """Remove URLs and e-mail addresses."""

    def may_have_link(part: str) -> bool:
        return "/" in part or "@" in part or ("." in part and ("www." in part or "WWW." in part))

    if not may_have_link(text):
        return text
    return " ".join([_LINK.sub(" ", part) if may_have_link(part) else part for part in text.split(" ")])


def remove_quotes(text: str) -> str:
    """Remove the earlier messages that an e-mail quotes, unless it has no other text."""
    if "\n" not in text or not (">" in text or ":" in text):
        return text
    reply, quote_count = _QUOTED_REPLY.subn("", text.replace("\r\n", "\n"))
    return reply if quote_count and any(map(str.isalpha, reply)) else text


def _join_hyphenated_words(text: str) -> str:
    return _LINE_BREAK_HYPHEN.sub("", text) if "\n" in text else text
