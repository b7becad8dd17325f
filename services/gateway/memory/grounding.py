"""A cheap guard against a small model that invents a pin or a title, or echoes its instructions."""

import re

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]{3,}")
# Comparing only this much lets "deploying" match "deployment".
_STEM_CHARACTERS = 5


def _stems(text: str) -> set[str]:
    return {word[:_STEM_CHARACTERS] for word in _WORD.findall(text.casefold())}


def share_found_in(claim: str, source: str) -> float:
    """The share of the claim's words that the source also uses."""
    stems = _stems(claim)
    return len(stems & _stems(source)) / len(stems) if stems else 0
