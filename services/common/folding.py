"""The form in which text is compared when case and accents must not matter."""

import re
import unicodedata

# Latin, Greek and Cyrillic accents. The marks of kana and Indic scripts make another word.
_ACCENTS = re.compile("[\u0300-\u036f]")
# Letters with a stroke, and the dotless i, which Unicode does not decompose.
_UNDECOMPOSED = {"đ": "d", "ħ": "h", "ı": "i", "ł": "l", "ø": "o"}
_UNDECOMPOSED_LETTER = re.compile(f"[{''.join(_UNDECOMPOSED)}]")


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    plain = _UNDECOMPOSED_LETTER.sub(lambda letter: _UNDECOMPOSED[letter[0]], bare)
    return unicodedata.normalize("NFC", plain)
