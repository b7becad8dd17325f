"""Seeded chat text, with word frequencies like a real language's so that it compresses like one."""

import random
from functools import cache
from itertools import accumulate, product

SYLLABLES = ["".join(pair) for pair in product("bcdfghlmnprstvw", ["a", "e", "i", "o", "u", "er"])]
HAN = [chr(code) for code in range(0x4E00, 0x4E00 + 3000)]
VOCABULARY_SIZE = 20_000
DISTINCT_TEXTS = 2500


def _vocabulary(pieces, lengths):
    chance = random.Random(0)
    return ["".join(chance.choices(pieces, k=lengths(rank))) for rank in range(VOCABULARY_SIZE)]


# Commonest first. As in a real language, the common words are the short ones.
WORDS = _vocabulary(SYLLABLES, lambda rank: 1 + (rank > 30) + (rank > 600) + (rank > 6000))
CHINESE_WORDS = _vocabulary(HAN, lambda rank: 1 + (rank > 100))
_FREQUENCIES = list(accumulate(1 / rank for rank in range(1, VOCABULARY_SIZE + 1)))


def words(chance, count, vocabulary=WORDS):
    return chance.choices(vocabulary, cum_weights=_FREQUENCIES, k=count)


def _prose(chance, count):
    return " ".join(words(chance, count)).capitalize() + "."


@cache
def _question(seed):
    return _prose(random.Random(seed), 33)


@cache
def _answer(seed):
    chance = random.Random(-seed)
    items = "\n".join(f"- **{words(chance, 1)[0]}** {_prose(chance, 12)}" for _ in range(3))
    lines = ("{} = {}({}, {}={!r})".format(*words(chance, 5)) for _ in range(12))
    middle = "```python\n{}\n```".format("\n".join(lines)) if seed % 3 == 0 else _prose(chance, 70)
    blocks = f"## {_prose(chance, 4)}", _prose(chance, 80), items, middle, _prose(chance, 65)
    return "\n\n".join(blocks)


@cache
def _chinese(seed, count):
    return "".join(words(random.Random(seed), count, CHINESE_WORDS)) + "。"


def question(number):
    """About 200 bytes."""
    return _question(number % DISTINCT_TEXTS)


def answer(number):
    """About 1.5 kB of Markdown. Every third has a block of code."""
    return _answer(number % DISTINCT_TEXTS)


def message(position, *, offset=0, chinese=False):
    """The role and text at that position of a chat."""
    number = offset + position // 2
    if chinese:
        text = _chinese(number % DISTINCT_TEXTS, 300 if position % 2 else 40)
    else:
        text = answer(number) if position % 2 else question(number)
    return "assistant" if position % 2 else "user", text


def tokens(count):
    """Text that the scripted model sends as that many chunks."""
    return " ".join(words(random.Random(count), count))
