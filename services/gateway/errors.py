"""The errors of the HTTP API, and the handlers that write them."""

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse

from threadkeep.gateway.schema import Schema, describe_problems


class ErrorBody(Schema):
    code: str
    message: str


class ApiError(Exception):
    """`reason` is the back end's own, when the error came from one."""

    status = 500
    code = "INTERNAL_ERROR"
    default_message = "The server failed."
    retry_after: int | None = None

    def __init__(self, message: str | None = None, *, reason: str | None = None) -> None:
        self.message = message or self.default_message
        self.reason = reason
        super().__init__(self.message)

    def response(self) -> JSONResponse:
        headers = {"Retry-After": str(self.retry_after)} if self.retry_after else None
        return JSONResponse({"code": self.code, "message": self.message}, self.status, headers)


class InvalidRequest(ApiError):
    status = 400
    code = "INVALID_CONVERSATION_REQUEST"


class Unauthenticated(ApiError):
    status = 401
    code = "UNAUTHENTICATED"
    default_message = "This request carries no valid cookie or token."


class Forbidden(ApiError):
    status = 403
    code = "FORBIDDEN"


class NotFound(ApiError):
    status = 404
    code = "NOT_FOUND"
    default_message = "Not found."


class ConversationNotFound(NotFound):
    code = "CONVERSATION_NOT_FOUND"
    default_message = "No such conversation."


class ConversationDeleted(ConversationNotFound):
    """A back end met a tombstone. Callers see the same 404 as for an unknown id."""

    def __init__(self, owner_id: str, conversation_id: str) -> None:
        super().__init__(reason="CONVERSATION_DELETED")
        self.owner_id = owner_id
        self.conversation_id = conversation_id


class Conflict(ApiError):
    status = 409
    code = "CONVERSATION_CONFLICT"


class TooLarge(ApiError):
    status = 413
    code = "LIMIT_EXCEEDED"


class TooMany(ApiError):
    status = 429
    code = "LIMIT_EXCEEDED"

    def __init__(self, message: str, retry_after: int = 1) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unavailable(ApiError):
    status = 503
    code = "SERVICE_UNAVAILABLE"
    retry_after = 2


class RegistryUnavailable(Unavailable):
    code = "CONVERSATION_REGISTRY_UNAVAILABLE"
    default_message = "The list of conversations is unavailable."


class ThreadStateUnavailable(Unavailable):
    code = "CHAT_THREAD_HYDRATION_UNAVAILABLE"
    default_message = "The model's memory is unavailable."


class ThreadDeleteUnavailable(Unavailable):
    code = "CHAT_THREAD_DELETE_UNAVAILABLE"
    default_message = "The conversation could not be deleted. Trying again is safe."


class HistoryUnavailable(Unavailable):
    code = "CHAT_HISTORY_UNAVAILABLE"
    default_message = "Synced history is unavailable."


def add_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(ApiError)
    async def api_error(_: HTTPConnection, error: ApiError) -> JSONResponse:
        return error.response()

    @app.exception_handler(RequestValidationError)
    async def malformed(_: HTTPConnection, error: RequestValidationError) -> JSONResponse:
        return InvalidRequest(describe_problems(error.errors())).response()

    @app.exception_handler(HTTPException)
    async def routing_error(_: HTTPConnection, error: HTTPException) -> JSONResponse:
        # FastAPI turns whatever is raised while it reads a body into a bare 400.
        if isinstance(error.__cause__, ApiError):
            return error.__cause__.response()
        codes = {400: InvalidRequest.code, 404: NotFound.code, 405: "METHOD_NOT_ALLOWED"}
        body = {"code": codes.get(error.status_code, ApiError.code), "message": error.detail}
        return JSONResponse(body, error.status_code, error.headers)
