"""Open WebUI's export: a `history` tree whose reasoning and tool calls are HTML in the text."""

import html
import json
import re
from math import inf
from typing import Any

from pydantic import Field

from threadkeep.gateway.transfer.reader.draft import (
    Draft,
    Exported,
    Node,
    Piece,
    Time,
    text_parts,
    tool_part,
)

_DETAILS = re.compile(
    r'<details\s+type="(reasoning|tool_calls)"((?:\s+[\w-]+="[^"]*")*)\s*>'
    r"\s*(?:<summary>[^<]*</summary>)?(.*?)(?:</details>|\Z)",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
_QUOTE_MARK = re.compile(r"^> ?", re.MULTILINE)


class Span(Exported):
    text: str = ""


class OutputItem(Exported):
    type: str = ""
    content: list[Span] | str = ""

    @property
    def text(self) -> str:
        return _joined(self.content)


class Entry(Exported):
    parent_id: str | None = Field(default=None, alias="parentId")
    role: str | None = None
    content: list[Span] | str = ""
    output: list[OutputItem] = []
    timestamp: Time | None = None
    model: str | None = None


class History(Exported):
    messages: dict[str, Entry] = {}
    current_id: str | None = Field(default=None, alias="currentId")


class Chat(Exported):
    id: str = ""
    title: str = ""
    timestamp: Time | None = None
    history: History


class Conversation(Exported):
    id: str = ""
    title: str = ""
    created_at: Time | None = None
    updated_at: Time | None = None
    pinned: bool = False
    chat: Chat


def read(item: dict[str, Any]) -> Draft:
    outer = Conversation.model_validate(item if "chat" in item else {"chat": item})
    chat = outer.chat
    nodes = [
        Node(key, e.parent_id, e.role, e.timestamp, _parts(e), {"model": e.model})
        for key, e in chat.history.messages.items()
    ]
    # A cycle is cut above its first node, which should not depend on the order of keys.
    nodes.sort(key=lambda n: (n.created_at.timestamp() if n.created_at else inf, n.role != "user"))
    return Draft(
        key=outer.id or chat.id,
        title=outer.title or chat.title,
        nodes=nodes,
        leaf_key=chat.history.current_id,
        created_at=outer.created_at or chat.timestamp,
        last_active_at=outer.updated_at,
        pinned=outer.pinned,
    )


def _joined(content: list[Span] | str) -> str:
    return content if isinstance(content, str) else "".join(span.text for span in content)


def _parts(entry: Entry) -> list[Piece]:
    content = _joined(entry.content)
    if entry.role != "assistant":
        return text_parts("text", content)
    if not content:
        kinds = {"message": "text", "reasoning": "reasoning"}
        items = (item for item in entry.output if item.type in kinds)
        return [part for item in items for part in text_parts(kinds[item.type], item.text)]
    parts: list[Piece] = []
    position = 0
    for details in _DETAILS.finditer(content):
        parts += text_parts("text", content[position : details.start()].strip("\r\n"))
        kind, attributes, body = details.groups()
        if kind == "reasoning":
            parts += text_parts("reasoning", _QUOTE_MARK.sub("", html.unescape(body)).strip())
        else:
            parts.append(_tool_call(dict(_ATTRIBUTE.findall(attributes)), body, len(parts)))
        position = details.end()
    return parts + text_parts("text", content[position:].lstrip("\r\n"))


def _tool_call(attributes: dict[str, str], body: str, index: int) -> Piece:
    call = tool_part(
        attributes.get("id", f"call-{index}"),
        html.unescape(attributes.get("name", "tool")),
        _value(attributes.get("arguments", "")),
    )
    return call | {"output": _value(attributes.get("result", body.strip())), "outcome": "ok"}


def _value(escaped: str) -> Any:
    """An attribute is JSON, often of a string that is itself JSON."""
    value: Any = html.unescape(escaped)
    for _ in range(2):
        try:
            value = json.loads(value)
        except (ValueError, TypeError):
            break
    return value
