import pytest

from threadkeep.local.cache import fill_once
from threadkeep.local.errors import LaunchError

FILLER = """
from threadkeep.local.cache import run_as_filler

def fill(folder, outcome):
    with (folder / "runs").open("a") as runs:
        runs.write(outcome + " ")
    if outcome == "fails":
        raise OSError("no route")

run_as_filler(fill)
"""


def test_a_failed_download_is_tried_again_and_a_finished_one_is_not(tmp_path, monkeypatch, capfd):
    (tmp_path / "filler.py").write_text(FILLER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    folder = tmp_path / "cache" / "thing"

    with pytest.raises(LaunchError, match="Could not download a thing"):
        fill_once(folder, "a thing", "filler", "fails")
    fill_once(folder, "a thing", "filler", "works")
    fill_once(folder, "a thing", "filler", "again")

    assert (folder / "runs").read_text() == "fails works "
    assert "no route" in capfd.readouterr().err
