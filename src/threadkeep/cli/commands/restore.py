from pathlib import Path

import click

from threadkeep.cli.options import data_dir_option
from threadkeep.local.backups import restore
from threadkeep.local.data_dir import DataDir


@click.command()
@click.argument(
    "file", type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
)
@data_dir_option
def command(file: Path, data: DataDir) -> None:
    """Replace the embedded database with a backup. Stop `up` first."""
    replaced = restore(data, file)
    click.echo(f"Restored {file}")
    if replaced:
        click.echo(f"The previous database is in {replaced}. Delete it when you no longer need it.")
