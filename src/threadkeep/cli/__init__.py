"""The `threadkeep` command.

Each module in `commands` is one subcommand and exports it as `command`. Only the one that is
asked for is imported, so a service loads nothing of the others and an image can leave them out.
"""

import importlib
import pkgutil

import click

from threadkeep.cli import commands


def _modules_by_command() -> dict[str, str]:
    """`create_roles.py` is `create-roles`, and `import_.py` is `import`."""
    modules = (module.name for module in pkgutil.iter_modules(commands.__path__))
    return {module.rstrip("_").replace("_", "-"): module for module in modules}


class _LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_modules_by_command())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = _modules_by_command().get(cmd_name)
        if module is None:
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{module}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except OSError as error:
            # A closed folder or a full disk is the user's to fix, and needs no traceback.
            raise click.ClickException(str(error)) from None


@click.group(cls=_LazyCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="threadkeep")
def main() -> None:
    """A self-hosted AI chat. Start it with `threadkeep up`."""
