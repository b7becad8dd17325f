import asyncio
from collections.abc import Iterable
from pathlib import Path

import click

from threadkeep.doctor.findings import Finding, is_installed


@click.command()
@click.option(
    "--data-dir",
    envvar="THREADKEEP_DATA_DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder of `up`, if it is not the default one.",
)
def command(data_dir: Path | None) -> None:
    """Check the settings and all that they point to. Exits 1 on a problem."""
    from threadkeep.doctor.checkup import check_connections
    from threadkeep.doctor.settings import check_settings

    findings = [*check_settings(), *_local_findings(data_dir), *asyncio.run(check_connections())]
    for finding in findings:
        if finding.problem:
            click.echo(f"{click.style('FAIL', fg='red')}  {finding.subject}: {finding.problem}")
        else:
            click.echo(f"{click.style('ok', fg='green')}    {finding.subject}")
    raise SystemExit(1 if any(finding.problem for finding in findings) else 0)


def _local_findings(data_dir: Path | None) -> Iterable[Finding]:
    if not is_installed("local"):
        return []
    from threadkeep.doctor.local import check_data_dir
    from threadkeep.local.data_dir import DataDir
    from threadkeep.local.folders import default_data_dir

    return check_data_dir(DataDir(data_dir or default_data_dir()))
