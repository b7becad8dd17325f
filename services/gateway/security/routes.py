"""Puts the checks in place. A server that anyone could use by accident does not start."""

from fastapi import FastAPI

from threadkeep.gateway.security.headers import SecurityHeaders
from threadkeep.gateway.security.origins import OriginCheck
from threadkeep.gateway.security.settings import AccessSettings


def install(app: FastAPI) -> None:
    app.add_middleware(OriginCheck, access=AccessSettings.load())
    app.add_middleware(SecurityHeaders)
