"""Options that several commands share."""

from pathlib import Path

import click

from threadkeep.local.data_dir import DataDir
from threadkeep.local.folders import default_data_dir

data_dir_option = click.option(
    "--data-dir",
    "data",
    envvar="THREADKEEP_DATA_DIR",
    type=click.Path(file_okay=False, path_type=Path),
    default=default_data_dir(),
    show_default=True,
    callback=lambda _context, _option, path: DataDir(path),
    help="The folder for the database, secrets and logs.",
)
