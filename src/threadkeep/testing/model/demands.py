"""The ways in which real servers refuse a request that OpenAI would accept."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from threadkeep.testing.model.script import Demand

Body = dict[str, Any]


def _roles_repeat(body: Body) -> bool:
    roles = [message["role"] for message in body["messages"]]
    turns = roles[1:] if roles[0] == "system" else roles
    repeats = any(first == second != "tool" for first, second in pairwise(turns))
    return repeats or turns[0] != "user" or "system" in turns


def _lacks_reasoning(body: Body) -> bool:
    return any(m.get("tool_calls") and not m.get("reasoning_content") for m in body["messages"])


_CHECKS: dict[Demand, tuple[Callable[[Body], bool], str]] = {
    "alternating-roles": (_roles_repeat, "Roles must alternate between user and assistant."),
    "returned-reasoning": (_lacks_reasoning, "The reasoning_content must be passed back."),
    "no-tools": (lambda body: "tools" in body, "This model does not support tools."),
    "no-system-role": (
        lambda body: any(message["role"] == "system" for message in body["messages"]),
        "The system role is not supported.",
    ),
    "no-stream-options": (lambda body: "stream_options" in body, "Unknown field stream_options."),
    "streaming": (lambda body: not body.get("stream"), "Thinking rules out non-streaming calls."),
}


def complaint(demands: list[Demand], body: Body) -> str | None:
    checks = (_CHECKS[demand] for demand in demands)
    return next((message for is_broken, message in checks if is_broken(body)), None)
