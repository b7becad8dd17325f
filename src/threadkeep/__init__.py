"""Threadkeep: a self-hosted AI chat that never loses a conversation."""
