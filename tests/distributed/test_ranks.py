"""Ranks give the answer of one process, bit for bit."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from graphs import distances, write_roads

# So small that a few hundred rows make many blocks, on a GPU too.
BUDGET = ("--budget", "8MB")


def results(launch, ranks, *arguments):
    """The summary, and every file that the run leaves."""
    folder = Path(f"on-{ranks}")
    folder.mkdir()
    summary = json.loads(launch.warpfit(ranks, "apsp", "../g.csv", *arguments, "--json", cwd=folder).stdout)
    return summary, {path.name: path.read_bytes() for path in folder.iterdir()}


def assert_same(launch, counts, *arguments):
    alone, expected = results(launch, 0, *arguments)
    for ranks in counts:
        summary, files = results(launch, ranks, *arguments)
        assert files.keys() == expected.keys()
        assert [name for name in files if files[name] != expected[name]] == []
        assert summary["paths"] == alone["paths"]
        assert summary["ranks"]["count"] == ranks
        assert summary["device"]["backend"] == alone["device"]["backend"]
    return summary


def test_one_two_and_three_ranks_write_the_table_of_one_process(launch, device):
    matrix = write_roads("g.csv", 31)
    summary = assert_same(launch, [1, 2, 3], "--device", device, *BUDGET, "-o", "d.npy")
    assert summary["ranks"]["blocks"] > 3
    np.testing.assert_allclose(np.load("on-3/d.npy"), distances(matrix), rtol=1e-13)


CASES = {
    "elimination": ["--candidate", "eliminate", "--dtype", "f32", "-o", "d.npy"],
    "searches": ["--candidate", "relax", "-o", "d.npy", "--predecessors", "p.npy"],
    "hops": ["--unweighted", "--dtype", "i32", "--sources", "@../some.txt", "-o", "d.npy"],
    "from the targets": ["--targets", "5,3,700", "-o", "d.npy"],
    "terminals": ["--terminals", "@../some.txt", "--zones", "-o", "d.mtx"],
    "text": ["--sources", "@../some.txt", "-o", "d.npy", "--predecessors", "p.csv"],
    "pairs": ["--limit", "6", "--pairs", "-o", "d.csv"],
    "counted pairs": ["--limit", "30", "-o", "d.mtx"],
    "centralities": ["--centrality", "-o", "c.csv"],
    "summary": ["--limit", "9"],
    "fewer sources than ranks": ["--sources", "7", "-o", "d.npy"],
}


@pytest.mark.parametrize("case", CASES)
def test_every_result_is_that_of_one_process(launch, device, case):
    write_roads("g.csv", 31)
    Path("some.txt").write_text("".join(f"{vertex}\n" for vertex in range(900, 0, -3)))
    assert_same(launch, [3], "--device", device, *BUDGET, *CASES[case])


@pytest.mark.parametrize(
    "options", [["-o", "d.npy", "--predecessors", "p.npy"], ["--centrality", "-o", "c.csv"]]
)
def test_ranks_that_plan_for_their_share_of_exact_sums_give_the_same_bits(launch, device, options):
    write_roads("g.csv", 31, whole=True)
    assert_same(launch, [3], "--device", device, *options)


def test_a_cubic_method_works_on_ranks_that_lack_the_first_row(launch, device):
    write_roads("g.csv", 17)
    assert_same(launch, [2], "--device", device, "--candidate", "floyd-warshall", "-o", "d.npy")


def test_the_default_plan_does_not_depend_on_how_the_cores_are_divided(launch):
    write_roads("g.csv", 45)
    assert_same(launch, [2], "-o", "d.npy")


def test_only_rank_0_reads_and_prints(launch):
    done = launch.warpfit(3, "apsp", "-", "-o", "-", input=b"a b 2\nb c -1\n")
    assert done.stdout == b"source,a,b,c\na,0,2,1\nb,inf,0,-1\nc,inf,inf,0\n"
    assert done.stderr.count(b"edges go") == 1


def test_other_subcommands_run_once(launch):
    done = launch.warpfit(2, "bfs", "-", "--source", "1", "-o", "-", input=b"1 2\n")
    assert done.stdout == b"vertex,level,parent\n1,0,\n2,1,1\n"
    assert b"rank 0 did this alone" in done.stderr


@pytest.mark.parametrize(
    ("edges", "options", "message"),
    [
        ("a b 1\nb a -2\n", [], "a negative cycle leaves no shortest routes: a > b > a"),
        ("a b 1\n", ["--bad"], "--bad"),
        # Only the second source overflows, and it is rank 1's.
        (
            "2 3 2e9\n3 1 2e9\n",
            ["--dtype", "i32", "--candidate", "relax threads=1"],
            "rank 1: a distance over",
        ),
    ],
)
def test_an_error_on_one_rank_ends_all_with_one_message(launch, edges, options, message):
    Path("g.txt").write_text(edges)
    command = [launch.build / "warpfit", "apsp", "g.txt", "--device", "cpu", *options, "-o", "d.csv"]
    assert message in launch.refusal(3, "env", "OMP_NUM_THREADS=1", *command)
    assert [path.name for path in Path().iterdir()] == ["g.txt"]


def test_ranks_with_different_arguments_are_refused(launch):
    command = launch.build / "warpfit"
    message = launch.refusal(1, command, "chain", 2, 3, 4, ":", "-n", 1, command, "chain", 2, 3, 5)
    assert "different arguments" in message


def test_a_command_without_its_module_starts_alone_and_refuses_ranks(launch):
    command = [shutil.copy(launch.build / "warpfit", "."), "apsp", "g.csv", "--device", "cpu", "-o", "d.npy"]
    write_roads("g.csv", 3)
    assert b"built without MPI" in launch.run(2, *command, fails=True).stderr
    assert not list(Path().glob("d.*"))
    launch.run(0, *command)
    assert b"libmpi" not in launch.run(0, "ldd", command[0]).stdout


def test_the_launcher_of_another_mpi_is_refused(launch, monkeypatch):
    monkeypatch.setenv("PMI_SIZE", "4")
    command = [launch.build / "warpfit", "chain", 2, 3, 4]
    assert "one of 4 ranks, but MPI counts 1" in launch.refusal(1, *command)
    monkeypatch.setenv("WARPFIT_MPI", "off")
    launch.run(0, *command)
