import os
import shutil
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("WARPFIT_BUILD", Path(__file__).parents[2] / "build")).resolve()
MPIEXEC = os.environ.get("MPIEXEC", "mpiexec")
os.environ["WARPFIT_HOME"] = "off"  # No test may use the user's profiles and choices.

# For Open MPI 4 and 5: more ranks than cores, also as root, and nothing but shared memory and loopback.
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "PRTE_MCA_odls_base_sigkill_timeout": "0",
    "OMP_WAIT_POLICY": "passive",
}


class Launcher:
    """Runs programs of the build in the test's own folder. 0 ranks is no launcher at all."""

    build = BUILD

    def words(self, ranks, *command):
        return [*([MPIEXEC, "-n", str(ranks)] if ranks else []), *map(str, command)]

    def run(self, ranks, *command, fails=False, input=b"", **options):
        done = subprocess.run(
            self.words(ranks, *command), capture_output=True, input=input, timeout=120, **options
        )
        assert (done.returncode != 0) == fails, (done.stdout[-3000:] + done.stderr).decode()
        return done

    def warpfit(self, ranks, *arguments, **options):
        return self.run(ranks, BUILD / "warpfit", *arguments, **options)

    def refusal(self, ranks, *command, **options):
        """The one message of a run that fails."""
        lines = self.run(ranks, *command, fails=True, **options).stderr.decode().splitlines()
        (message,) = (line for line in lines if line.startswith("warpfit: ") and "edges go" not in line)
        return message


@pytest.fixture
def launch(tmp_path, tmp_path_factory, monkeypatch):
    # Launchers that run at once may remove each other's folder.
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("mpi")))
    monkeypatch.chdir(tmp_path)
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    return Launcher()


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not shutil.which("nvidia-smi"):
        pytest.skip("there is no GPU")
    return request.param
