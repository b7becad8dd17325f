"""Measured figures, and the JSON file that holds one run's."""

import os
import platform
import statistics
import subprocess
from datetime import UTC, datetime

import msgspec
import psutil


class Figure(msgspec.Struct, omit_defaults=True):
    unit: str
    samples: list[float]
    errors: int = 0
    p99_ms: float | None = None
    """Of single requests, where a sample is a rate."""
    cpu_ms: dict[str, float] = {}
    """By process, for one request or turn."""

    @property
    def median(self):
        return statistics.median(self.samples)

    @property
    def higher_is_better(self):
        return self.unit.endswith("/s")


class Results(msgspec.Struct):
    command: str
    date: str
    commit: str
    hardware: str
    figures: dict[str, dict[str, Figure]] = {}
    """By product, then by measure."""
    failed: list[str] = []

    @classmethod
    def begin(cls, command):
        commit = subprocess.check_output(["git", "rev-parse", "--short", "HEAD"], text=True)
        hardware = (
            f"{os.cpu_count()} {platform.machine()} cores, "
            f"{psutil.virtual_memory().total / 2**30:.0f} GiB, "
            f"{platform.system()}, Python {platform.python_version()}"
        )
        return cls(command, datetime.now(UTC).date().isoformat(), commit.strip(), hardware)

    @classmethod
    def read(cls, path):
        return msgspec.json.decode(path.read_bytes(), type=cls)

    def write(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(msgspec.json.encode(self) + b"\n")

    def add(self, product, measure, figure):
        figure.samples = [round(sample, 2) for sample in figure.samples]
        self.figures.setdefault(product, {})[measure] = figure
        cpu = " ".join(f"{name} {ms:g}" for name, ms in figure.cpu_ms.items())
        notes = f"  {figure.errors} errors" * bool(figure.errors) + f"  CPU ms: {cpu}" * bool(cpu)
        print(f"{product:18}{measure:34}{figure.median:10,.1f} {figure.unit}{notes}", flush=True)


def percentile(values, share):
    return sorted(values)[min(int(len(values) * share), len(values) - 1)]
