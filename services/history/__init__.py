"""History: the message tree, files and search entries of synced conversations."""
