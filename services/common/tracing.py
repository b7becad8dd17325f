"""OpenTelemetry spans. Imported only when an endpoint is configured."""

import time
from collections.abc import Callable, Mapping

from opentelemetry import context, propagate, trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor


class Tracing:
    def __init__(self, service: str, endpoint: str) -> None:
        # Not the global provider: libraries would add spans that quote URLs and tool input.
        provider = TracerProvider(resource=Resource.create({"service.name": service}))
        exporter = OTLPSpanExporter(f"{endpoint.rstrip('/')}/v1/traces")
        provider.add_span_processor(BatchSpanProcessor(exporter))
        self._tracer = provider.get_tracer("threadkeep")

    def inject(self, headers: dict[str, str]) -> None:
        propagate.inject(headers)

    def begin(
        self, layer: str, incoming: Mapping[str, str] | None, elapsed: float
    ) -> Callable[[str, str], None]:
        """Make a new span current, and return the function that names and ends it."""
        span = self._tracer.start_span(
            layer,
            context=None if incoming is None else propagate.extract(incoming),
            kind=trace.SpanKind.CLIENT if incoming is None else trace.SpanKind.SERVER,
            start_time=time.time_ns() - int(elapsed * 1e9),
        )
        previous = context.attach(trace.set_span_in_context(span))

        def end(name: str, outcome: str) -> None:
            context.detach(previous)
            span.update_name(name)
            span.set_attributes({"threadkeep.layer": layer, "threadkeep.outcome": outcome})
            span.end()

        return end
