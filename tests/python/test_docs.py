"""Runs each Python example of the manual. One that is followed by a block of text must print it."""

import re
import shutil
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"
EXAMPLES = re.findall(
    r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", MANUAL.read_text(encoding="utf-8"), re.DOTALL
)


@pytest.mark.parametrize(("code", "printed"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_example_prints_what_the_manual_shows(code, printed, tmp_path, monkeypatch, capsys):
    for module in re.findall(r"^(?:import|from) (cupy|sklearn|torch)", code, re.MULTILINE):
        pytest.importorskip(module)
    if "warpfit.advise" in code and not shutil.which("nvcc"):
        pytest.skip("there is no nvcc")
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert printed
    assert capsys.readouterr().out == printed
