"""All of the Registry's SQL. A writer locks the owner's row before any other."""
