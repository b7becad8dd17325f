"""Data that each release wrote, which every later one must open: a folder for each version."""
