"""Writes an export in ChatGPT's format, of any size, without holding it in memory."""

import msgspec

from tests.benchmarks import corpus

FIRST_DAY = 1_700_000_000


def write_export(path, chats, messages_each, *, longest_text=None):
    """Every fifth chat is in Chinese, and every other one is a bushy tree."""
    with path.open("wb") as file:
        for number in range(chats):
            file.write(b"," if number else b"[")
            file.write(msgspec.json.encode(_conversation(number, messages_each, longest_text)))
        file.write(b"]")


def rare_word(number):
    """Occurs only in the first message of that chat."""
    return f"needle{number}x"


def _conversation(number, size, longest_text):
    started, mapping = FIRST_DAY + number * 600, {}
    for position in range(size):
        role, text = corpus.message(position, offset=number * size, chinese=number % 5 == 4)
        text = text[:longest_text] + ("" if position else f" {rare_word(number)}")
        mapping[f"n{position}"] = {
            "id": f"n{position}",
            "parent": _parent(position, is_bushy=number % 2),
            "message": {
                "author": {"role": role},
                "create_time": started + position,
                "content": {"content_type": "text", "parts": [text]},
            },
        }
    return {
        "id": f"chat-{size}-{number}",
        "title": corpus.question(number)[:40],
        "create_time": started,
        "update_time": started + size,
        "current_node": f"n{size - 1}",
        "mapping": mapping,
    }


def _parent(position, is_bushy):
    if position == 0:
        return None
    is_question = position % 2 == 0
    # In a bushy tree, each answer is followed by three different questions.
    return f"n{(position - 2) // 6 * 2 + 1 if is_bushy and is_question else position - 1}"
