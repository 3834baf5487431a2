"""Each subcommand on a full disk, under Ctrl-C, into a closed pipe, and with no home folder to write in."""

import os
import resource
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import pytest
from conftest import BINARY

KERNEL = "k.cu --size 4096 --block 64 --arg a=f32[4096] --device cpu"
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
PLANNED = [
    "spmv s.mtx",
    "solve s.mtx",
    "pagerank s.mtx",
    "bfs s.mtx --source 1",
    "apsp s.mtx",
    "chain 4 2 5 3",
]
COMPILED = [pytest.param(f"{name} {KERNEL}", marks=needs_nvcc) for name in ("advise", "scalar")]


@pytest.fixture(autouse=True)
def files(warpfit, monkeypatch) -> None:
    Path("s.mtx").write_text("%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 3\n2 1 1\n2 2 4\n")
    Path("k.cu").write_text(
        "__global__ void k(float* a) { a[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }\n"
    )
    for name in ("out.csv", "r.html"):
        Path(name).write_text("old")
    Path("scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("scratch").resolve()))


def contents() -> dict[Path, bytes | None]:
    return {path: path.read_bytes() if path.is_file() else None for path in Path().rglob("*")}


def limit_files(size: int) -> Callable[[], None]:
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def end_when(pattern: str, command: str, ending: signal.Signals) -> bytes:
    """Signals the whole group, as a terminal does, once a file of that pattern exists."""
    process = subprocess.Popen(
        [BINARY, *command.split()],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL),
    )
    while not any(Path().glob(pattern)):
        assert process.poll() is None
        time.sleep(0.001)
    os.killpg(process.pid, ending)
    message = process.communicate(timeout=60)[1]
    assert process.returncode == -ending
    return message


@pytest.mark.parametrize("command", PLANNED)
@pytest.mark.parametrize("option", ["-o out.csv", "--report r.html"])
def test_a_write_that_fails_leaves_all_as_it_was(warpfit, command, option):
    before = contents()
    done = warpfit.run(*command.split(), *option.split(), status=1, preexec_fn=limit_files(2))
    assert done.stderr.decode() == f"warpfit: cannot write {option.split()[1]}: File too large\n"
    assert contents() == before


@pytest.mark.parametrize("command", COMPILED)
def test_no_room_for_the_compiler_leaves_all_as_it_was(warpfit, command):
    before = contents()
    done = warpfit.run(*command.split(), "--report", "r.html", status=1, preexec_fn=limit_files(2))
    assert b"cannot write" in done.stderr
    assert contents() == before
    assert b"TMPDIR" in warpfit.run(*command.split(), status=1, env={**os.environ, "TMPDIR": "absent"}).stderr


@pytest.mark.parametrize("command", PLANNED)
def test_a_full_standard_output_is_named(warpfit, command):
    with open("/dev/full", "wb") as full:
        message = warpfit.run(*command.split(), status=1, stdout=full).stderr
    assert message == b"warpfit: cannot write standard output: No space left on device\n"


@pytest.mark.parametrize("command", PLANNED + COMPILED)
def test_a_closed_pipe_ends_it_quietly_and_it_needs_no_home(warpfit, command):
    before = contents()
    reader, writer = os.pipe()
    os.close(reader)
    homeless = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    with open(writer, "wb") as pipe:
        done = warpfit.run(
            *command.split(), status=-signal.SIGPIPE, stdout=pipe, env=homeless | {"HOME": "/proc"}
        )
    assert not done.stderr
    assert contents() == before


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_while_writing_leaves_all_as_it_was(ending):
    os.mkfifo("pipe.csv")  # With no reader, it holds the command between its two outputs.
    before = contents()
    message = end_when(".warpfit-*", "apsp s.mtx -o out.csv --predecessors pipe.csv", ending)
    assert message == b"warpfit: interrupted\n"
    assert contents() == before


@pytest.mark.parametrize("command", COMPILED)
def test_an_interrupt_while_compiling_leaves_no_temporary_files(command):
    before = contents()
    assert b"interrupted" in end_when("scratch/*/tmpxft*", command + " --report r.html", signal.SIGINT)
    assert contents() == before
