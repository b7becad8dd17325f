"""Real Threadkeep services, with a scripted model, for any project's tests.

Add `pytest_plugins = ["threadkeep.testing.plugin"]` to `conftest.py`, or use `harness.Harness`.
"""
