"""What a title, a name and an account's key may be."""

import hashlib
import json
import re
from dataclasses import dataclass

from threadkeep.common.folding import fold

MAX_TITLE_CHARACTERS = 200
UNTITLED = "New chat"

_GAPS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def one_line(text: str) -> str:
    """Control characters go too, which is why PostgreSQL can hold the result as text."""
    return _GAPS.sub(" ", text).strip()


def search_words(query: str) -> list[str]:
    return fold(one_line(query)).split()


@dataclass(frozen=True)
class Title:
    shown: str
    folded: str

    @classmethod
    def of(cls, text: str) -> "Title":
        shown = one_line(text)[:MAX_TITLE_CHARACTERS] or UNTITLED
        return cls(shown, fold(shown))


def account_key(issuer: str, subject: str) -> bytes:
    """A subject is unique only within its issuer."""
    return hashlib.sha256(json.dumps([issuer, subject]).encode()).digest()
