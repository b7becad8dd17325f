"""Where the services are. The defaults come from the variables that `threadkeep env` prints."""

from pydantic import Field

from threadkeep.common.settings import GrpcSettings


class ClientSettings(GrpcSettings):
    # A tool needs only the services that it calls.
    registry_target: str | None = None
    threadstate_target: str | None = None
    history_target: str | None = None
    client_timeout_seconds: float = Field(default=10, gt=0)
