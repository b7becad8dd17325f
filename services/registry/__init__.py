"""Who an owner is, and which conversations exist."""
