"""Checks whatever the environment configures. An image holds only some of what is checked."""
