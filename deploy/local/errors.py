import click


class LaunchError(click.ClickException):
    """Something could not be started. A command prints the message, with no traceback."""
