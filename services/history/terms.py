"""Turns text into search terms, and a query into the terms that it needs."""

import re
from bisect import bisect_right

from threadkeep.common.folding import fold

# Keeps the terms within PostgreSQL's limit of 1 MB for a tsvector.
MAX_INDEXED_CHARACTERS = 100_000
MAX_TERM_CHARACTERS = 32
SNIPPET_CHARACTERS = 160
SNIPPET_LEAD_CHARACTERS = 40

# Scripts in which a word may begin anywhere: Thai, Lao, Burmese, Khmer, kana, Han and Hangul.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af"
)
_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+")
_ASCII_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum()}


def _split(folded: str) -> tuple[list[str], list[str]]:
    """Words of spaced scripts, and runs of the others."""
    if folded.isascii():
        return folded.translate(_ASCII_SEPARATORS).split(), []
    return _WORD.findall(folded), _RUN.findall(folded)


def index_terms(text: str) -> str:
    """Words, and the overlapping pairs of characters in each run, joined by spaces.

    A run's last character stands alone, so that every character starts some term.
    """
    words, runs = _split(fold(text[:MAX_INDEXED_CHARACTERS])[:MAX_INDEXED_CHARACTERS])
    terms = {word[:MAX_TERM_CHARACTERS] for word in set(words)}
    terms.update(run[start : start + 2] for run in runs for start in range(len(run)))
    return " ".join(terms)


class Query:
    def __init__(self, text: str) -> None:
        words, runs = _split(fold(text))
        self._needles = [*runs, *words]
        prefixes = [word[:MAX_TERM_CHARACTERS] for word in words]
        prefixes += [run for run in runs if len(run) == 1]
        pairs = [run[start : start + 2] for run in runs for start in range(len(run) - 1)]
        #: Empty when there is nothing to look for. No term holds a quote or a backslash.
        self.tsquery = " & ".join(
            [*(f"'{prefix}':*" for prefix in prefixes), *(f"'{pair}'" for pair in pairs)]
        )

    def snippet(self, text: str) -> str | None:
        """The text around the match, or None if the terms occur only apart from each other."""
        text = text[:MAX_INDEXED_CHARACTERS]
        folded = fold(text)
        if not all(needle in folded for needle in self._needles):
            return None
        found = folded.find(max(self._needles, key=len))
        # Folding changes lengths, so look for the place whose folded prefix ends at the match.
        match = bisect_right(range(len(text)), found, key=lambda end: len(fold(text[:end]))) - 1
        start = max(0, match - SNIPPET_LEAD_CHARACTERS)
        end = start + SNIPPET_CHARACTERS
        excerpt = " ".join(text[start:end].split())
        return f"{'…' if start else ''}{excerpt}{'…' if end < len(text) else ''}"
