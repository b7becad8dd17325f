"""Probes speak for the gateway alone, so that it stays in service to report an outage behind it."""

from fastapi import APIRouter

from threadkeep.gateway.context import CurrentGateway
from threadkeep.gateway.schema import Schema

router = APIRouter(tags=["probes"])


class Health(Schema):
    status: str = "ok"


class Readiness(Health):
    connected: list[str]


@router.get("/healthz")
async def health() -> Health:
    return Health()


@router.get("/readyz")
async def readiness(gateway: CurrentGateway) -> Readiness:
    """Always 200. `connected` names the back ends that this replica can reach now."""
    connected = [name for name, backend in gateway.backends.items() if backend.is_connected()]
    return Readiness(connected=[*connected, "redis"] if gateway.bus.connected else connected)
