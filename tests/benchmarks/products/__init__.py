"""The products under test, each behind the same few methods."""
