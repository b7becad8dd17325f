"""Installs the peers from PyPI into a scratch folder, once."""

import os
import subprocess
import sys
import time

OPEN_WEBUI_VERSION = "0.12.4"
REQUIREMENTS = [
    f"open-webui[postgres]=={OPEN_WEBUI_VERSION}",
    "langgraph==1.3.6",
    "langgraph-checkpoint-postgres==3.3.1",
]
# Gigabytes that serve local embeddings, speech and OCR, none of which a chat touches.
LEFT_OUT = [
    "accelerate",
    "faster-whisper",
    "opencv-python-headless",
    "rapidocr",
    "sentence-transformers",
    "torch",
    "transformers",
]
MONTH_SECONDS = 30 * 24 * 3600


def install_peers(folder):
    """Returns the folder of the environment's programs."""
    environment, uv = folder / "venv", [sys.executable, "-m", "uv", "--quiet"]
    if not environment.exists():
        subprocess.run([*uv, "venv", "--python", sys.executable, environment], check=True)
    overrides = folder / "overrides.txt"
    overrides.write_text("".join(f'{name}; sys_platform == "never"\n' for name in LEFT_OUT))
    options = ["--python", environment / "bin/python", "--override", overrides]
    subprocess.run(
        [*uv, "pip", "install", "--compile-bytecode", *options, *REQUIREMENTS], check=True
    )
    return environment / "bin"


def age_static_files(programs):
    """They carry no Cache-Control, so a browser caches them by age, as on a settled install."""
    long_ago = time.time() - MONTH_SECONDS
    (package,) = programs.parent.glob("lib/*/site-packages/open_webui")
    for folder in ("frontend", "static"):
        for path in (package / folder).rglob("*"):
            os.utime(path, (long_ago, long_ago))
