"""The scripted model's two faces: /v1 for the gateway, and /control for the test."""

import asyncio
import itertools
from collections import defaultdict, deque
from typing import Any

import msgspec
from aiohttp import web

from threadkeep.testing.model.demands import Body, complaint
from threadkeep.testing.model.frames import ending, render
from threadkeep.testing.model.script import (
    MARKER,
    MODELS,
    Completion,
    Gate,
    Plan,
    Record,
    Refusal,
    Reply,
    Say,
    text_of,
)

KEPT_RECORDS = 5000
MAX_REQUEST_BYTES = 256 * 1024 * 1024
ECHOED_CHARACTERS = 200


class _Answer:
    """A reply rendered once, so that repeating it in a benchmark costs only the writes."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply
        self.frames = render(reply)


class _Script:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        answers = [_Answer(r) if isinstance(r, Reply) else r for r in plan.replies]
        self.answers = itertools.cycle(answers) if plan.repeat else iter(answers)
        self.reached: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self.released: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)

    async def pass_gate(self, name: str) -> None:
        self.reached[name].set()
        await self.released[name].wait()


class Server:
    def __init__(self, api_key: str | None) -> None:
        self._api_key = api_key
        self._scripts: dict[str | None, _Script] = {None: _Script(Plan())}
        self._records: deque[Record] = deque(maxlen=KEPT_RECORDS)

    def application(self) -> web.Application:
        app = web.Application(client_max_size=MAX_REQUEST_BYTES)
        app.router.add_get("/v1/models", self._list_models)
        app.router.add_post("/v1/chat/completions", self._chat)
        app.router.add_put("/control/scripts/{script}", self._add_script)
        app.router.add_get("/control/scripts/{script}/gates/{gate}", self._wait_at_gate)
        app.router.add_delete("/control/scripts/{script}/gates/{gate}", self._release_gate)
        app.router.add_get("/control/records", self._list_records)
        return app

    async def _add_script(self, request: web.Request) -> web.Response:
        plan = msgspec.json.decode(await request.read(), type=Plan)
        self._scripts[request.match_info["script"]] = _Script(plan)
        return web.Response()

    async def _wait_at_gate(self, request: web.Request) -> web.Response:
        await self._scripts[request.match_info["script"]].reached[request.match_info["gate"]].wait()
        return web.Response()

    async def _release_gate(self, request: web.Request) -> web.Response:
        self._scripts[request.match_info["script"]].released[request.match_info["gate"]].set()
        return web.Response()

    async def _list_records(self, request: web.Request) -> web.Response:
        script = request.query.get("script")
        needle = msgspec.json.encode(request.query.get("containing", ""))[1:-1]
        records = (record for record in self._records if script in (None, record.script))
        return _json([record for record in records if needle in bytes(record.body)])

    async def _list_models(self, request: web.Request) -> web.Response:
        listing = {"object": "list", "data": [{"id": name, "object": "model"} for name in MODELS]}
        return _json(listing) if self._has_key(request) else _wrong_key()

    def _has_key(self, request: web.Request) -> bool:
        expected = f"Bearer {self._api_key}"
        return self._api_key is None or request.headers.get("Authorization") == expected

    async def _chat(self, request: web.Request) -> web.StreamResponse:
        raw = await request.read()
        body = msgspec.json.decode(raw)
        name = _newest_marker(body)
        record = Record(msgspec.Raw(raw), request.headers.get("Authorization"), name)
        self._records.append(record)
        try:
            response = await self._respond(
                request, body, self._scripts.get(name, self._scripts[None])
            )
            record.state = "answered"
            return response
        finally:
            if record.state == "open":
                record.state = "cancelled"

    async def _respond(
        self, request: web.Request, body: Body, script: _Script
    ) -> web.StreamResponse:
        if not self._has_key(request):
            return _wrong_key()
        if body["model"] not in MODELS:
            return _error(404, f"The model {body['model']} does not exist.")
        if message := complaint(script.plan.demands, body):
            return _error(400, message)
        if not body.get("stream"):
            return await _complete(body, script)
        answer = next(script.answers, None) or _echo(body)
        if isinstance(answer, Refusal):
            return _error(answer.status, answer.message)
        return await _stream(request, body, script, answer)


async def _stream(
    request: web.Request, body: Body, script: _Script, answer: _Answer
) -> web.StreamResponse:
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    clock, reply = asyncio.get_running_loop().time, answer.reply
    due = clock()
    for frame in answer.frames:
        if isinstance(frame, bytes):
            if reply.chunks_per_second:
                await asyncio.sleep(due - clock())
                due += 1 / reply.chunks_per_second
            await response.write(frame)
        elif isinstance(frame, Gate):
            await script.pass_gate(frame.name)
            due = clock()
        elif request.transport:
            request.transport.close()
            return response
    usage = reply.usage or ((request.content_length or 0) // 4, len(answer.frames))
    await response.write_eof(ending(reply, usage if "stream_options" in body else None))
    return response


async def _complete(body: Body, script: _Script) -> web.Response:
    """Unscripted, the answer is empty, so that no title or summary changes under a test."""
    texts = [text_of(message) for message in body["messages"]]
    fitting = (c for c in script.plan.completions if any(c.when in text for text in texts))
    completion = next(fitting, Completion())
    if completion.gate:
        await script.pass_gate(completion.gate)
    if completion.status != 200:
        return _error(completion.status, "Scripted failure.")
    message = {"role": "assistant", "content": texts[-1] if completion.echo else completion.text}
    return _json({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})


def _echo(body: Body) -> _Answer:
    question = [text_of(message) for message in body["messages"] if message["role"] == "user"][-1]
    return _Answer(Reply([Say(f"You said: {question[-ECHOED_CHARACTERS:]}")]))


def _newest_marker(body: Body) -> str | None:
    for message in reversed(body["messages"]):
        if message["role"] == "user" and (found := MARKER.findall(text_of(message))):
            return str(found[-1])
    return None


def _json(data: Any, status: int = 200) -> web.Response:
    body = msgspec.json.encode(data)
    return web.Response(body=body, status=status, content_type="application/json")


def _error(status: int, message: str) -> web.Response:
    return _json({"error": {"message": message}}, status)


def _wrong_key() -> web.Response:
    return _error(401, "Incorrect API key.")
