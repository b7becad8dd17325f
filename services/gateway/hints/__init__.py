"""Tells an owner's open pages that something changed, so that they sync at once."""
