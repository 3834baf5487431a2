import csv
import io
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

BINARY = Path(os.environ.get("WARPFIT", Path(__file__).parents[2] / "build/warpfit")).resolve()
os.environ["WARPFIT_HOME"] = "off"  # No test may use the user's profiles and choices.


class Command:
    """Runs the command in the test's own folder."""

    def run(self, *arguments, status=0, **options):
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run([BINARY, *map(str, arguments)], stderr=subprocess.PIPE, timeout=120, **options)
        assert done.returncode == status, done.stderr
        return done

    def product(self, *arguments, **options):
        lines = self.run("spmv", *arguments, "-o", "-", **options).stdout.decode().splitlines()
        return np.array([complex(line) if line.endswith("j") else float(line) for line in lines])

    def search(self, *arguments, **options):
        """The rows of the CSV, below its header."""
        text = self.run("bfs", *arguments, "-o", "-", **options).stdout.decode()
        header, *rows = csv.reader(io.StringIO(text))
        assert header == ["vertex", "level", "parent"]
        return rows

    def summary(self, *arguments):
        return json.loads(self.run("spmv", *arguments, "--json").stdout)

    def refusal(self, *arguments, status=1, **options):
        done = self.run("spmv", *arguments, status=status, **options)
        assert not done.stdout
        return done.stderr.decode()


@pytest.fixture
def warpfit(tmp_path, monkeypatch):
    """The folder holds a.mtx, [[1,2,0],[0,0,0],[0,3,4]], and x.txt, [1,10,100]."""
    monkeypatch.chdir(tmp_path)
    Path("a.mtx").write_text(
        "%%MatrixMarket matrix coordinate real general\n3 3 4\n1 1 1\n1 2 2\n3 2 3\n3 3 4\n"
    )
    Path("x.txt").write_text("1\n10\n100\n")
    return Command()
