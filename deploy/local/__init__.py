"""Runs the whole product on one machine, with no Docker and no system packages."""
