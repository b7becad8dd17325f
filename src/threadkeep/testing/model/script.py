"""What the scripted model can be told to do."""

import re
from typing import Any, Literal

import msgspec

MODELS = ("scripted", "scripted-mini")
MARKER = re.compile(r"script-([0-9a-f]{12})")


class Say(msgspec.Struct, tag=True):
    """Text, a word to a chunk. A bare string in a reply is text in a single chunk."""

    text: str


class Think(msgspec.Struct, tag=True):
    text: str
    field: Literal["reasoning_content", "reasoning"] = "reasoning_content"


class Call(msgspec.Struct, tag=True):
    """A tool call, whose arguments arrive in fragments. A string is sent as it is."""

    name: str
    arguments: dict[str, Any] | str = {}
    fragment_size: int = 16


class Gate(msgspec.Struct, tag=True):
    """Holds the stream until the test releases the gate of this name."""

    name: str = "gate"


class Chunk(msgspec.Struct, tag=True):
    """Any JSON, sent as one event: for quirks, and for an error in mid-stream."""

    data: dict[str, Any]


class Raw(msgspec.Struct, tag=True):
    """Text put on the wire with no framing."""

    text: str


class Disconnect(msgspec.Struct, tag=True):
    """Drops the connection."""


Step = str | Say | Think | Call | Gate | Chunk | Raw | Disconnect


class Reply(msgspec.Struct, tag=True):
    """The answer to one streaming request."""

    steps: list[Step]
    chunks_per_second: float | None = None
    sends_finish_reason: bool = True
    sends_done: bool = True
    # The input and output tokens to report. By default they are counted roughly.
    usage: tuple[int, int] | None = None


class Refusal(msgspec.Struct, tag=True):
    """An HTTP error in place of a reply."""

    status: int
    message: str = "Scripted failure."


class Completion(msgspec.Struct):
    """The answer to requests that do not stream (titles, summaries) and that contain `when`."""

    text: str = ""
    when: str = ""
    # Answer with the text of the prompt's last message, as a summary that forgets nothing would.
    echo: bool = False
    gate: str | None = None
    status: int = 200


Demand = Literal[
    "alternating-roles",
    "returned-reasoning",
    "no-tools",
    "no-system-role",
    "no-stream-options",
    "streaming",
]


class Plan(msgspec.Struct):
    """Each streaming request uses up one of `replies`, unless they `repeat`."""

    replies: list[Reply | Refusal] = []
    completions: list[Completion] = []
    demands: list[Demand] = []
    repeat: bool = False


class Record(msgspec.Struct):
    body: msgspec.Raw
    authorization: str | None
    script: str | None
    state: Literal["open", "answered", "cancelled"] = "open"


def text_of(message: dict[str, Any]) -> str:
    """The text of a message in a request, whether its content is a string or a list of parts."""
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)
