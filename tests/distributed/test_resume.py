"""A run that fails leaves no result, and the same command finishes it."""

import fcntl
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from graphs import distances, write_roads

JOURNAL = Path("d.npy.journal")
PARTIAL = Path("d.npy.partial")


def apsp(launch, *options, device="cpu", output="d.npy"):
    common = ["--device", device, "--budget", "32MB", "--json", "-o", output]
    return [launch.build / "warpfit", "apsp", "g.csv", *common, *options]


def marks(journal=JOURNAL):
    return journal.read_text().partition("marks ")[2].strip() if journal.exists() else ""


def fill_the_disk(launch, *options, **named):
    """On a table of 46 MB, rank 1 may write no byte past 24 MB. MPI's own files are smaller."""
    command = apsp(launch, *options, **named)
    return launch.refusal(1, *command, ":", "-n", 1, "prlimit", "--fsize=24000000", *command)


def resume(launch, ranks, *options, **named):
    """Returns the blocks that it did not have to compute."""
    return json.loads(launch.run(ranks, *apsp(launch, *options, **named)).stdout)["ranks"]["resumed_blocks"]


def assert_as_alone(launch, *options, output="d.npy", **named):
    assert not list(Path().glob("*.partial")) + list(Path().glob("*.journal"))
    launch.run(0, *apsp(launch, *options, output="alone-" + output, **named))
    is_same = Path(output).read_bytes() == Path("alone-" + output).read_bytes()
    assert is_same


def kill_a_rank(launch, command, journal):
    """Kills the last of three as soon as a block is finished."""
    noted = ["sh", "-c", 'echo $$ >rank.pid; exec "$@"', "sh", *command]
    words = launch.words(2, *command, ":", "-n", 1, *noted)
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as run:
        try:
            deadline = time.monotonic() + 100
            while "#" not in marks(journal):
                assert run.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.001)
            os.kill(int(Path("rank.pid").read_text()), signal.SIGKILL)
            assert run.wait(timeout=100) != 0
        finally:
            run.terminate()
    assert "." in marks(journal)


def test_a_killed_rank_leaves_no_result_and_other_ranks_finish_it(launch):
    matrix = write_roads("g.csv", 62)
    kill_a_rank(launch, apsp(launch, "--candidate", "relax"), JOURNAL)
    assert not Path("d.npy").exists()
    with pytest.raises(ValueError, match="pickle"):
        np.load(PARTIAL)
    kept = marks().count("#")
    assert resume(launch, 2, "--candidate", "relax") == kept
    assert_as_alone(launch, "--candidate", "relax")
    np.testing.assert_array_equal(np.load("d.npy")[::97], distances(matrix, range(0, 62 * 62, 97)))


def test_centralities_resume_too(launch):
    write_roads("g.csv", 62)
    options = ["--centrality", "--candidate", "relax"]
    kill_a_rank(launch, apsp(launch, *options, output="c.csv"), Path("c.csv.journal"))
    assert not Path("c.csv").exists()
    assert resume(launch, 1, *options, output="c.csv") > 0
    assert_as_alone(launch, *options, output="c.csv")


@pytest.mark.parametrize("whole", [False, True])
def test_a_full_disk_keeps_the_old_result_and_the_finished_blocks(launch, device, whole):
    write_roads("g.csv", 49, whole)
    Path("d.npy").write_text("old")
    message = fill_the_disk(launch, device=device)
    assert "rank 1: cannot write" in message
    assert "File too large" in message
    kept = marks().count("#")
    assert f"{kept} of {len(marks())} blocks are kept" in message
    assert Path("d.npy").read_text() == "old"
    assert resume(launch, 3, device=device) == kept > 0
    assert_as_alone(launch, device=device)


def test_a_resume_does_not_compute_finished_blocks_again(launch):
    write_roads("g.csv", 49)
    fill_the_disk(launch)
    with PARTIAL.open("r+b") as file:
        file.seek(4096)
        file.write(b"as found")
    resume(launch, 2)
    assert Path("d.npy").read_bytes()[4096:4104] == b"as found"


def test_a_different_input_is_refused_until_a_restart(launch):
    write_roads("g.csv", 49)
    fill_the_disk(launch)
    before = JOURNAL.read_text()
    for options in (["--dtype", "f32"], ["--limit", "50"], ["--predecessors", "p.npy"]):
        assert "different graph or different options" in launch.refusal(1, *apsp(launch, *options))
    with open("g.csv", "a") as file:
        file.write("0,1,0.5\n")
    assert "--restart" in launch.refusal(2, *apsp(launch))
    assert JOURNAL.read_text() == before
    assert resume(launch, 2, "--restart") == 0
    assert_as_alone(launch)


def test_marks_count_for_nothing_once_their_file_is_cut(launch):
    write_roads("g.csv", 49)
    fill_the_disk(launch)
    os.truncate(PARTIAL, 100000)
    assert resume(launch, 2) == 0
    assert_as_alone(launch)


def test_two_runs_do_not_share_a_file(launch):
    write_roads("g.csv", 3)
    with JOURNAL.open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert "another run is writing" in launch.refusal(2, *apsp(launch))
    assert JOURNAL.exists()
