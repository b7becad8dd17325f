import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.chat import ChatClient
from tests.support.waiting import eventually

TRACE_ID = "0af7651916cd43dd8448eb211c80319c"


@pytest.fixture(scope="module")
def collector():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.exports.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.exports = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def observed(make_module_stack, collector):
    return make_module_stack(
        env={
            "THREADKEEP_OTLP_ENDPOINT": f"http://127.0.0.1:{collector.server_port}",
            "THREADKEEP_LOG_LEVEL": "debug",
            "OTEL_BSP_SCHEDULE_DELAY": "50",
        }
    )


def traced_layers(collector):
    return {
        (service_of(resource), span.attributes[0].value.string_value)
        for export in collector.exports
        for resource in ExportTraceServiceRequest.FromString(export).resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
        if span.trace_id.hex() == TRACE_ID
    }


def service_of(resource):
    return next(
        a.value.string_value for a in resource.resource.attributes if a.key == "service.name"
    )


async def test_one_trace_crosses_http_grpc_and_sql_and_holds_no_text(observed, collector):
    expected = {("gateway", "http"), ("gateway", "grpc_client")} | {
        (service, layer)
        for service in ("registry", "threadstate", "history")
        for layer in ("grpc_server", "sql")
    }
    async with ChatClient(observed.url) as client:
        client.http.headers["traceparent"] = f"00-{TRACE_ID}-b7ad6b7169203331-01"
        await client.chat().say("Aardvark")
        await client.http.get("/api/chat/search", params={"q": "Aardvark"})

    await eventually(lambda: traced_layers(collector) == expected)
    assert b"Aardvark" not in b"".join(collector.exports)


async def test_logs_are_json_with_the_request_id_and_no_text(observed):
    async with ChatClient(observed.url) as client:
        await client.chat().say("Aardvark")
        observed.stop("postgres")
        client.http.headers["X-Request-Id"] = "ticket-7"
        refused = await client.chat().post("Aardvark")
    assert (refused.status_code, refused.headers["X-Request-Id"]) == (503, "ticket-7")
    for name in ("gateway", "registry"):
        logs = observed.logs(name)
        records = [json.loads(line) for line in logs.splitlines() if "ticket-7" in line]
        assert {(record["service"], record["request_id"]) for record in records} == {
            (name, "ticket-7")
        }
        assert "Aardvark" not in logs
        assert observed.token not in logs
