"""Configuration read from THREADKEEP_* variables."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, FilePath, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

PREFIX = "THREADKEEP_"


def _split_commas(value: object) -> object:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return value


CommaList = Annotated[list[str], NoDecode, BeforeValidator(_split_commas)]


class ConfigurationError(SystemExit):
    """Ends the process with a message for the operator and no traceback."""


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            problems = (
                f"{PREFIX}{str(problem['loc'][0]).upper()}: {problem['msg']}"
                if problem["loc"]
                else problem["msg"]
                for problem in error.errors()
            )
            raise ConfigurationError("\n".join(problems)) from None


class TelemetrySettings(Settings):
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    metrics_listen: str | None = None
    otlp_endpoint: str | None = None


class GrpcSettings(Settings):
    """Shared by both ends. A server with a CA demands client certificates."""

    service_token: SecretStr
    grpc_tls_ca: FilePath | None = None
    grpc_tls_cert: FilePath | None = None
    grpc_tls_key: FilePath | None = None


class DatabaseSettings(Settings):
    database_url: SecretStr
    database_pool_size: int = Field(default=10, ge=1)


class ServiceSettings(GrpcSettings, DatabaseSettings):
    listen: str = "127.0.0.1:50051"
    # Accepted beside the service token, so that it can be rotated without downtime.
    extra_service_tokens: CommaList = Field(default=[], repr=False)
    read_only_tokens: CommaList = Field(default=[], repr=False)
    # Clients look for new replicas only when they reconnect.
    max_connection_age_seconds: int = Field(default=60, ge=1)
    shutdown_grace_seconds: float = Field(default=10, ge=0)


def read_optional(path: Path | None) -> bytes | None:
    return path.read_bytes() if path else None


def split_address(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not host or not port.isdigit():
        raise ConfigurationError(f"{address!r} is not an address of the form HOST:PORT")
    return host.strip("[]"), int(port)
