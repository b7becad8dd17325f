"""JSON logs that carry a request id and never an exception's message."""

import logging
import sys
import traceback
from contextlib import suppress
from contextvars import ContextVar

import structlog
from structlog.typing import EventDict, Processor

REQUEST_ID_HEADER = "x-request-id"
request_id: ContextVar[str] = ContextVar("request_id", default="")


class _StderrLogger:
    """A full disk costs the line, and not the request or the loop that wrote it."""

    def info(self, line: str) -> None:
        with suppress(OSError):
            sys.stderr.write(f"{line}\n")

    debug = warning = error = critical = exception = info


def _add_request_id(_logger: object, _level: str, event: EventDict) -> EventDict:
    if current := request_id.get():
        event["request_id"] = current
    return event


def _describe_exception(_logger: object, _level: str, event: EventDict) -> EventDict:
    """Keep the type and frames only: drivers and validators quote their input in messages."""
    info = event.pop("exc_info", None)
    error = sys.exception() if info is True else info[1] if isinstance(info, tuple) else info
    if isinstance(error, BaseException):
        event["exception"] = type(error).__qualname__
        event["frames"] = [
            f"{frame.filename}:{frame.lineno} {frame.name}"
            for frame in traceback.extract_tb(error.__traceback__)
        ]
    return event


def configure_logs(service: str, level: str) -> None:
    def add_service(_logger: object, _level: str, event: EventDict) -> EventDict:
        return {"service": service, **event}

    shared: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        add_service,
        _add_request_id,
        _describe_exception,
    ]
    structlog.configure(
        processors=[*shared, structlog.processors.JSONRenderer()],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _StderrLogger(),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processor=structlog.processors.JSONRenderer(), foreign_pre_chain=shared
        )
    )
    # Below this level, libraries log URLs and bodies.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
