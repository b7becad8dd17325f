"""All of History's SQL."""
