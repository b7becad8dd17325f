from pathlib import Path

import click

from threadkeep.cli.options import data_dir_option
from threadkeep.local.backups import back_up
from threadkeep.local.data_dir import DataDir


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, resolve_path=True, path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@data_dir_option
def command(file: Path, force: bool, data: DataDir) -> None:
    """Write the embedded database to FILE, whether `up` is running or not."""
    if file.exists() and not force:
        raise click.ClickException(f"{file} exists. Pass --force to replace it.")
    back_up(data, file)
    click.echo(f"Wrote {file}")
