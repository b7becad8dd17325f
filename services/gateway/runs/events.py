"""The events of a reply's stream, in the AI SDK's UI message stream vocabulary."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import msgspec
from pydantic import BaseModel

from threadkeep.gateway.messages import Storage, Usage


class BaseEvent(msgspec.Struct, tag_field="type", rename="camel"):
    """Encodes as a JSON object whose `type` is the subclass's tag."""


class Heading(msgspec.Struct, rename="camel"):
    """Where a reply belongs. `parent_id` is its question."""

    parent_id: str
    question_parent_id: str | None
    created_at: datetime
    model: str
    storage: Storage
    title: str


class Start(BaseEvent, tag="start"):
    """Opens a reply. A reader that meets it again starts the reply afresh."""

    message_id: str
    message_metadata: Heading


class TextStart(BaseEvent, tag="text-start"):
    id: str


class TextDelta(BaseEvent, tag="text-delta"):
    id: str
    delta: str


class TextEnd(BaseEvent, tag="text-end"):
    id: str


class ReasoningStart(BaseEvent, tag="reasoning-start"):
    id: str


class ReasoningDelta(BaseEvent, tag="reasoning-delta"):
    id: str
    delta: str


class ReasoningEnd(BaseEvent, tag="reasoning-end"):
    id: str


class ToolInputAvailable(BaseEvent, tag="tool-input-available"):
    tool_call_id: str
    tool_name: str
    input: Any


class ToolOutputAvailable(BaseEvent, tag="tool-output-available"):
    tool_call_id: str
    output: Any


class ToolOutputError(BaseEvent, tag="tool-output-error"):
    tool_call_id: str
    error_text: str


class ToolOutputDenied(BaseEvent, tag="tool-output-denied"):
    tool_call_id: str


class PartEvent(BaseEvent):
    """A whole message part. A later one of the same type and id replaces it in place."""

    id: str
    data: dict[str, Any]

    @classmethod
    def part_type(cls) -> str:
        return str(cls.__struct_config__.tag).removeprefix("data-")


class ResourceEvent(PartEvent, tag="data-resource"): ...


class PromptEvent(PartEvent, tag="data-prompt"): ...


class SkillEvent(PartEvent, tag="data-skill"): ...


class AgentStepEvent(PartEvent, tag="data-agent-step"): ...


class WorkflowProgressEvent(PartEvent, tag="data-workflow-progress"): ...


class InterruptEvent(PartEvent, tag="data-agent-interrupt"): ...


class MemoryStatusEvent(PartEvent, tag="data-thread-memory-status"): ...


class ArtifactEvent(BaseEvent, tag="data-artifact"):
    """Opens or closes an artifact: `data` has its kind, title, language and status, but no text."""

    id: str
    data: dict[str, Any]


class ArtifactAppend(msgspec.Struct):
    id: str
    delta: str


class ArtifactDelta(BaseEvent, tag="data-artifact-delta"):
    data: ArtifactAppend
    transient: bool = True


class Finish(BaseEvent, tag="finish"):
    """The turn is stored."""

    message_metadata: dict[str, Any]


class Error(BaseEvent, tag="error"):
    error_text: str


class Abort(BaseEvent, tag="abort"):
    """The user stopped the reply."""


Event = (
    Start
    | TextStart
    | TextDelta
    | TextEnd
    | ReasoningStart
    | ReasoningDelta
    | ReasoningEnd
    | ToolInputAvailable
    | ToolOutputAvailable
    | ToolOutputError
    | ToolOutputDenied
    | PartEvent
    | ArtifactEvent
    | ArtifactDelta
    | Finish
    | Error
    | Abort
)

Ending = Finish | Error | Abort

Emit = Callable[[Event], None]
"""Adds an event to the reply. It never waits, however slow the readers are."""

PART_EVENTS = {event.part_type(): event for event in PartEvent.__subclasses__()}
"""The event that carries each part type."""


def part_event(part: BaseModel) -> PartEvent:
    """Return the event for any part of `messages` other than text, reasoning and tool."""
    data = part.model_dump(mode="json", by_alias=True, exclude_none=True)
    return PART_EVENTS[data.pop("type")](data.pop("id"), data)


def finish_event(usage: Usage | None) -> Finish:
    return Finish({"usage": usage.model_dump(exclude_none=True)} if usage else {})
