import re
import subprocess
import sys
from pathlib import Path

MANUAL = Path(__file__).parents[3] / "docs" / "fixtures.md"


def test_the_manuals_example_passes_as_a_project_of_its_own(tmp_path):
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", MANUAL.read_text(), re.DOTALL):
        (tmp_path / name).write_text(code)

    command = [sys.executable, "-m", "pytest", "--quiet"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert "2 passed" in result.stdout, result.stdout
