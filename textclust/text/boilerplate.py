"""Find and remove boilerplate: the lines that many documents share, and the signatures of e-mails.

Lines are compared by their key: their letters in lower case. A text of one line may have lost its line
breaks, so its sentences after the first count as lines, with keys that end in a full stop.
"""

import itertools
import re
import string
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

_NON_LETTERS = (string.digits + string.punctuation + " \t\r").encode()
_MIN_ENDING_LENGTH = 12
# A closing, and then up to eight short lines that are neither questions nor sentences.
_SIGNATURE = re.compile(
    r"\n[ \t]*+(?:--|(?:(?:best|kind|warm|with) )*regards|best(?: wishes)?|(?:yours )?sincerely|cheers"
    r"|(?:many )?thanks|thank you|(?:mit freundlichen|viele|beste) grü(?:ß|ss)en?|cordialement|saludos"
    r"|atentamente),?[ \t]*+(?:\n++[^\n?]{0,60}+(?<![a-z]{4}\.)){1,8}+\s*+\Z",
    re.I,
)


def count_repeated_lines(texts: Collection[str]) -> dict[bytes, int]:
    """Return how many of the distinct `texts` have each line, for the lines that count as repeated."""
    counts = Counter(key for text in texts for key in set(_split_lines(text)[1]) if key)
    # A sentence is more likely than a line to recur as content, so it needs a larger share.
    min_lines = max(3, min(10, len(texts) // 20), len(texts) // 200)
    min_sentences = max(10, len(texts) // 50)
    return {key: n for key, n in counts.items() if n >= (min_sentences if key.endswith(b".") else min_lines)}


class BoilerplateFilter:
    """Removes signatures, and the lines in the result of `count_repeated_lines`."""

    def __init__(self, repeated_lines: Mapping[bytes, int]) -> None:
        self._counts = repeated_lines
        endings = (key for key in repeated_lines if key.endswith(b".") and len(key) > _MIN_ENDING_LENGTH)
        self._endings = tuple(sorted(endings, key=len, reverse=True))
        self._removed_lines: defaultdict[bytes, list[str]] = defaultdict(list)

    def remove(self, text: str) -> str:
        """Return `text` without its boilerplate, unless it has nothing else."""
        signature = _SIGNATURE.search(text.replace("\r\n", "\n")) if "\n" in text else None
        text = self._remove_repeated_lines(text) if self._counts else text
        if not signature:
            return text
        signature_lines, lines = set(map(str.strip, signature[0].split("\n"))), text.split("\n")
        while lines and lines[-1].strip() in signature_lines:
            lines.pop()
        return "\n".join(lines) if lines else text

    def count_removed_lines(self) -> dict[str, int]:
        """Return how often each repeated line was removed so far, in descending order."""
        counts = Counter({lines[0].strip(): len(lines) for lines in self._removed_lines.values()})
        return dict(counts.most_common())

    def _remove_repeated_lines(self, text: str) -> str:
        lines, keys = _split_lines(text)
        if self._endings and not keys[0]:
            self._split_off_ending(lines, keys)
        if self._counts.keys().isdisjoint(keys):
            return text
        # If every line is repeated, the rarest ones are the content, such as a common question.
        counts = [self._counts.get(key, 0) for key in keys]
        has_letters = (any(map(str.isalpha, line)) for line in lines)
        max_count = 2 * min(itertools.compress(counts, has_letters), default=max(counts))
        kept_lines: list[str] = []
        for line, key, count in zip(lines, keys, counts, strict=True):
            (self._removed_lines[key] if count > max_count else kept_lines).append(line)
        return "\n".join(kept_lines) if len(kept_lines) < len(lines) else text

    def _split_off_ending(self, lines: list[str], keys: list[bytes]) -> None:
        """Split the first sentence if it lacks a full stop, and so runs into a repeated one."""
        key = _compute_key(lines[0]) + b"."
        if ending := next(filter(key.endswith, self._endings), None):
            words, tail, length = lines[0].split(" "), [], 1
            while length < len(ending):
                tail.append(words.pop())
                length += len(_compute_key(tail[-1]))
            if length == len(ending):
                lines[:1], keys[:1] = [" ".join(words), " ".join(reversed(tail))], [b"", ending]


def _compute_key(text: str) -> bytes:
    return text.lower().encode(errors="replace").translate(None, _NON_LETTERS)


def _split_lines(text: str) -> tuple[list[str], list[bytes]]:
    """Return the lines of `text` and their keys. A line with an empty key is never removed."""
    if "\n" in (text := text.strip()):
        return text.split("\n"), _compute_key(text).split(b"\n")
    for mark in ".?!":
        text = text.replace(f"{mark} ", f"{mark}\n") if mark in text else text
    keys = _compute_key(text).split(b"\n")[1:] if "\n" in text else []
    return text.split("\n"), [b"", *(key and key + b"." for key in keys)]
