"""The authority on the model's context: recent text, summaries, pins and claims on replies."""
