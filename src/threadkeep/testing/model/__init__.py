"""A scripted, recording model that speaks the OpenAI protocol from a process of its own.

    with ScriptedModel() as model:
        script = model.script(Reply(["Once ", Gate(), "upon a time"]))
        ...  # send f"Tell a story {script.marker}" through the gateway
        script.wait_at_gate()
        script.release()

A marker ties a prompt to its script, so any number of tests can share one model.
"""

from threadkeep.testing.model.client import Recorded, Script, ScriptedModel
from threadkeep.testing.model.script import (
    Call,
    Chunk,
    Completion,
    Disconnect,
    Gate,
    Raw,
    Refusal,
    Reply,
    Say,
    Think,
)

__all__ = [
    "Call",
    "Chunk",
    "Completion",
    "Disconnect",
    "Gate",
    "Raw",
    "Recorded",
    "Refusal",
    "Reply",
    "Say",
    "Script",
    "ScriptedModel",
    "Think",
]
