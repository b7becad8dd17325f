"""Gives each service a database role that owns its schema and can see no other."""

from collections.abc import Iterable, Mapping
from urllib.parse import quote, urlsplit

from threadkeep.common.admin_connection import admin_connection
from threadkeep.common.connection_urls import server_of

# These statements take no parameters, so the server quotes the values.
_WRITE_SCRIPT = """
    SELECT format(
        '%1$s ROLE %2$I LOGIN PASSWORD %3$L;
         GRANT %2$I TO CURRENT_USER;
         GRANT CONNECT ON DATABASE %5$I TO %2$I;
         CREATE SCHEMA IF NOT EXISTS %4$I AUTHORIZATION %2$I',
        CASE WHEN to_regrole($1) IS NULL THEN 'CREATE' ELSE 'ALTER' END,
        $1::text, $2::text, $3::text, current_database())
"""


async def create_roles(admin_url: str, passwords: Mapping[str, str]) -> dict[str, str]:
    """Takes a password for each service and returns its URL. A role that exists is updated.

    It needs CREATEROLE and ownership of the database, which is what managed servers grant.
    """
    async with admin_connection(admin_url) as admin, admin.transaction():
        for service, password in passwords.items():
            script = await admin.fetchval(_WRITE_SCRIPT, _role_of(service), password, service)
            await admin.execute(script)
    return {name: _url_for(name, password, admin_url) for name, password in passwords.items()}


async def services_with_roles(admin_url: str, services: Iterable[str]) -> list[str]:
    async with admin_connection(admin_url) as admin:
        exists = "SELECT to_regrole($1) IS NOT NULL"
        return [name for name in services if await admin.fetchval(exists, _role_of(name))]


def _role_of(service: str) -> str:
    return f"threadkeep_{service}"


def _url_for(service: str, password: str, admin_url: str) -> str:
    credentials = f"{_role_of(service)}:{quote(password, safe='')}"
    return urlsplit(admin_url)._replace(netloc=f"{credentials}@{server_of(admin_url)}").geturl()
