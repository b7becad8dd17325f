#!/bin/bash
set -e
if [ ! -e "$PGDATA/PG_VERSION" ]; then
    initdb --username=postgres --pwfile=<(echo "$POSTGRES_PASSWORD") --encoding=UTF8
    echo "host all all all scram-sha-256" >> "$PGDATA/pg_hba.conf"
    echo "listen_addresses = '*'" >> "$PGDATA/postgresql.conf"
fi
exec "$@"
