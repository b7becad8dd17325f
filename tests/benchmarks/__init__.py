"""Measures Threadkeep, alone or side by side with Open WebUI. See docs/performance.md."""
