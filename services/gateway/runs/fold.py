"""Folds a reply's events into its parts and artifacts, as the page does."""

from typing import Any

from threadkeep.gateway.runs import events
from threadkeep.gateway.runs.events import Event

Fields = dict[str, Any]


class Fold:
    def __init__(self) -> None:
        # Keyed by type and id. A dict keeps a replaced part in its place.
        self._parts: dict[tuple[str, str], Fields] = {}
        self._artifacts: dict[str, Fields] = {}
        self._pieces: dict[tuple[str, str], list[str]] = {}

    @property
    def parts(self) -> list[Fields]:
        return [self._with_text(key, part) for key, part in self._parts.items()]

    @property
    def artifacts(self) -> list[Fields]:
        return [self._with_text(("artifact", key), a) for key, a in self._artifacts.items()]

    def add(self, event: Event) -> None:
        match event:
            case events.TextDelta():
                self._pieces["text", event.id].append(event.delta)
            case events.ReasoningDelta():
                self._pieces["reasoning", event.id].append(event.delta)
            case events.ArtifactDelta():
                self._pieces["artifact", event.data.id].append(event.data.delta)
            case events.TextStart():
                self._open("text", event.id)
            case events.ReasoningStart():
                self._open("reasoning", event.id)
            case events.TextEnd():
                del self._parts["text", event.id]["status"]
            case events.ReasoningEnd():
                del self._parts["reasoning", event.id]["status"]
            case events.ToolInputAvailable():
                self._parts["tool", event.tool_call_id] = {
                    "type": "tool",
                    "toolCallId": event.tool_call_id,
                    "toolName": event.tool_name,
                    "input": event.input,
                    "status": "pending",
                }
            case events.ToolOutputAvailable():
                self._settle(event.tool_call_id, "ok", event.output)
            case events.ToolOutputError():
                self._settle(event.tool_call_id, "error", event.error_text)
            case events.ToolOutputDenied():
                self._settle(event.tool_call_id, "denied", None)
            case events.PartEvent():
                kind = event.part_type()
                self._parts[kind, event.id] = {"type": kind, "id": event.id, **event.data}
            case events.ArtifactEvent():
                self._artifacts[event.id] = {"id": event.id, **event.data}
                self._pieces.setdefault(("artifact", event.id), [])
            case events.Start():
                self._parts, self._artifacts, self._pieces = {}, {}, {}

    def _open(self, kind: str, part_id: str) -> None:
        self._parts[kind, part_id] = {"type": kind, "status": "streaming"}
        self._pieces[kind, part_id] = []

    def _settle(self, tool_call_id: str, outcome: str, output: Any) -> None:
        part = self._parts["tool", tool_call_id]
        del part["status"]
        part.update(output=output, outcome=outcome)

    def _with_text(self, key: tuple[str, str], fields: Fields) -> Fields:
        return fields | {"text": "".join(self._pieces[key])} if key in self._pieces else fields
