"""Renders a scripted reply as the events of a chat completion stream."""

import re
import secrets
from collections.abc import Iterator
from typing import Any

import msgspec

from threadkeep.testing.model.script import Call, Chunk, Disconnect, Gate, Raw, Reply, Say, Think

Frame = bytes | Gate | Disconnect

_WORD = re.compile(r"\s*\S+|\s+")


def render(reply: Reply) -> list[Frame]:
    frames: list[Frame] = []
    calls = 0
    for step in reply.steps:
        match step:
            case str():
                frames.append(_delta({"content": step}))
            case Say():
                frames += (_delta({"content": word}) for word in _WORD.findall(step.text))
            case Think():
                frames += (_delta({step.field: word}) for word in _WORD.findall(step.text))
            case Call():
                frames += _call(step, calls)
                calls += 1
            case Chunk():
                frames.append(_event(step.data))
            case Raw():
                frames.append(step.text.encode())
            case Gate() | Disconnect():
                frames.append(step)
    return frames


def ending(reply: Reply, usage: tuple[int, int] | None) -> bytes:
    frames = []
    if reply.sends_finish_reason:
        has_calls = any(isinstance(step, Call) for step in reply.steps)
        frames.append(_delta({}, "tool_calls" if has_calls else "stop"))
    if usage:
        counts = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
        frames.append(_event({"choices": [], "usage": counts | {"total_tokens": sum(usage)}}))
    if reply.sends_done:
        frames.append(b"data: [DONE]\n\n")
    return b"".join(frames)


def _call(call: Call, index: int) -> Iterator[bytes]:
    opening = {"id": f"call_{secrets.token_hex(4)}", "type": "function", "index": index}
    yield _delta({"tool_calls": [opening | {"function": {"name": call.name, "arguments": ""}}]})
    text = call.arguments
    if not isinstance(text, str):
        text = msgspec.json.encode(text).decode()
    for start in range(0, len(text), call.fragment_size):
        fragment = {"arguments": text[start : start + call.fragment_size]}
        yield _delta({"tool_calls": [{"index": index, "function": fragment}]})


def _delta(delta: dict[str, Any], finish_reason: str | None = None) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return _event({"id": "scripted", "object": "chat.completion.chunk", "choices": [choice]})


def _event(data: dict[str, Any]) -> bytes:
    return b"data: " + msgspec.json.encode(data) + b"\n\n"
