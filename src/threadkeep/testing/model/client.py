"""Starts the scripted model, scripts it, and reads what it was asked."""

import secrets
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import httpx
import msgspec

from threadkeep.testing.model.script import (
    MODELS,
    Completion,
    Demand,
    Plan,
    Record,
    Refusal,
    Reply,
    Say,
    text_of,
)

PATIENCE_SECONDS = 60
POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Recorded:
    """One request that the model received."""

    body: dict[str, Any]
    authorization: str | None
    cancelled: bool

    @property
    def messages(self) -> list[dict[str, Any]]:
        return list(self.body["messages"])

    @property
    def prompt(self) -> str:
        """The text of all its messages."""
        return "\n".join(map(text_of, self.messages))


class ScriptedModel:
    """With no script, it answers "You said: " and the question."""

    name = MODELS[0]

    def __init__(self, host: str = "127.0.0.1", api_key: str | None = None) -> None:
        self._host = host
        self._api_key = api_key

    def __enter__(self) -> Self:
        command = [sys.executable, "-m", __package__, "--host", self._host, "--until-stdin-closes"]
        command += ["--api-key", self._api_key] if self._api_key else []
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        assert self._process.stdout
        self.pid = self._process.pid
        self.port = int(self._process.stdout.readline())
        origin = f"http://{'127.0.0.1' if self._host == '0.0.0.0' else self._host}:{self.port}"
        self.base_url = f"{origin}/v1"
        self._control = httpx.Client(
            base_url=f"{origin}/control",
            timeout=PATIENCE_SECONDS,
            trust_env=False,
            event_hooks={"response": [httpx.Response.raise_for_status]},
        )
        return self

    def __exit__(self, *_: object) -> None:
        self._control.close()
        self._process.kill()
        self._process.communicate()

    def script(
        self,
        *replies: Reply | Refusal | str,
        completions: Sequence[Completion] = (),
        demands: Sequence[Demand] = (),
        repeat: bool = False,
    ) -> "Script":
        """Script one reply for each model call whose newest marker is this script's."""
        answers = [Reply([Say(reply)]) if isinstance(reply, str) else reply for reply in replies]
        plan = Plan(answers, list(completions), list(demands), repeat)
        name = secrets.token_hex(6)
        self._control.put(f"/scripts/{name}", content=msgspec.json.encode(plan))
        return Script(self._control, name)

    def requests(self, containing: str, *, streaming: bool = True) -> list[Recorded]:
        """Requests whose body holds this text, oldest first. Titles and summaries do not stream."""
        return _recorded(self._control, streaming, containing=containing)


class Script:
    def __init__(self, control: httpx.Client, name: str) -> None:
        self.marker = f"script-{name}"
        self._control = control
        self._name = name

    def wait_at_gate(self, gate: str = "gate") -> None:
        """Wait until a reply has sent all that comes before the gate."""
        self._control.get(f"/scripts/{self._name}/gates/{gate}")

    def release(self, gate: str = "gate") -> None:
        self._control.delete(f"/scripts/{self._name}/gates/{gate}")

    def requests(self, *, streaming: bool = True) -> list[Recorded]:
        return _recorded(self._control, streaming, script=self._name)

    def wait_for_requests(self, count: int = 1, *, streaming: bool = True) -> list[Recorded]:
        _wait(lambda: len(self.requests(streaming=streaming)) >= count, f"{count} requests")
        return self.requests(streaming=streaming)

    def wait_until_cancelled(self) -> None:
        _wait(lambda: any(request.cancelled for request in self.requests()), "a cancellation")


def _recorded(control: httpx.Client, streaming: bool, **filters: str) -> list[Recorded]:
    records = msgspec.json.decode(
        control.get("/records", params=filters).content, type=list[Record]
    )
    requests = (
        Recorded(
            msgspec.json.decode(record.body), record.authorization, record.state == "cancelled"
        )
        for record in records
    )
    return [request for request in requests if bool(request.body.get("stream")) == streaming]


def _wait(has_happened: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not has_happened():
        if time.monotonic() > deadline:
            raise TimeoutError(f"The scripted model did not see {what}.")
        time.sleep(POLL_SECONDS)
