"""Applies a service's numbered SQL files, each once."""

from importlib import resources

from threadkeep.common.admin_connection import admin_connection


def migration_files(service: str) -> dict[str, str]:
    folder = resources.files(f"threadkeep.{service}") / "migrations"
    files = sorted(folder.iterdir(), key=lambda file: file.name)
    return {file.name: file.read_text("utf-8") for file in files if file.name.endswith(".sql")}


async def migrate(service: str, database_url: str) -> list[str]:
    """Return the names of the files applied now.

    One transaction holds the lock and does the work, so concurrent runs are safe, also behind a
    pooler. Versions that this release does not know are left alone, which allows a rollback.
    """
    async with admin_connection(database_url) as connection, connection.transaction():
        await connection.execute("SELECT pg_advisory_xact_lock(hashtext($1))", service)
        # CREATE SCHEMA IF NOT EXISTS needs a privilege that a service's role lacks.
        if await connection.fetchval("SELECT to_regnamespace($1) IS NULL", service):
            await connection.execute(f"CREATE SCHEMA {service}")
        await connection.execute(
            f"""CREATE TABLE IF NOT EXISTS {service}.migrations (
                name text PRIMARY KEY,
                applied_at timestamptz NOT NULL DEFAULT now()
            )"""
        )
        done = await connection.fetch(f"SELECT name FROM {service}.migrations")
        pending = migration_files(service)
        for row in done:
            pending.pop(row["name"], None)
        for name, sql in pending.items():
            await connection.execute(sql)
            await connection.execute(f"INSERT INTO {service}.migrations VALUES ($1)", name)
        return list(pending)
