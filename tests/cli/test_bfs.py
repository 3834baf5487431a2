"""The options of warpfit bfs, what it writes, and its exit status."""

import gzip
import json
import resource
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from numpy.testing import assert_array_equal

BIG = str(2**40)


@pytest.fixture(autouse=True)
def graph(warpfit):
    """The path 7 > 900 > 2^40, and 5 > 7."""
    Path("g.csv").write_text(f"u,v,key,length\n7,900,0,1.5\n900,{BIG},0,\n5,7,1,2\n")


def refusal(warpfit, *arguments, status=1, **options):
    done = warpfit.run("bfs", *arguments, status=status, **options)
    assert not done.stdout
    return done.stderr.decode()


def levels(warpfit, *arguments, **options):
    return " ".join(level for _, level, _ in warpfit.search(*arguments, **options))


def test_prints_only_the_result_and_says_which_columns_it_used(warpfit):
    done = warpfit.run("bfs", "--source", 7, "g.csv", "-o", "-")
    assert done.stdout.decode() == f"vertex,level,parent\n5,inf,\n7,0,\n900,1,7\n{BIG},2,900\n"
    assert done.stderr == b"warpfit: g.csv: edges go from 'u' (column 1), to 'v' (column 2)\n"


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--source=7", "--undirected"], "1 0 1 2"),
        (["--source=7", "--from=v", "--to=1"], "1 0 inf inf"),
        (["--source=5", "--limit=1"], "0 1 inf inf"),
        (["--source=5", "--limit=0"], "0 inf inf inf"),
        ([f"--source=5,5,{BIG}", "--undirected"], "0 1 1 0"),
        (["--source=5", "--source=900", "--device=cpu", "--format=EDGES", "--header"], "0 1 0 1"),
    ],
)
def test_options_change_the_search(warpfit, flags, expected):
    assert levels(warpfit, "g.csv", *flags) == expected


def test_reads_a_packed_graph_from_a_pipe_and_sources_from_a_file(warpfit):
    Path("s.txt").write_bytes(b"\xef\xbb\xbfVertex\r\n5\r\n\r\n900\r\n")
    assert (
        levels(warpfit, "-", "--source=@s.txt", input=gzip.compress(Path("g.csv").read_bytes())) == "0 1 0 1"
    )


def test_names_keep_their_spelling_and_formulas_stay_text(warpfit):
    Path("n.csv").write_text("From;To\n@bob;São Paulo, SP\nSão Paulo, SP;=1+1\n", encoding="utf-8")
    expected = [["'=1+1", "2", "São Paulo, SP"], ["'@bob", "0", ""], ["São Paulo, SP", "1", "'@bob"]]
    assert warpfit.search("n.csv", "--source=@bob") == expected
    assert levels(warpfit, "n.csv", '--source="São Paulo, SP",@bob') == "1 0 0"


def test_no_route_passes_through_a_zone(warpfit):
    links = "".join(f"{u} {v} 1 1 ;\n" for u, v in [(1, 3), (3, 2), (2, 4), (3, 5), (5, 6), (6, 4)])
    Path("net.tntp").write_text("<NUMBER OF NODES> 6\n<FIRST THRU NODE> 3\n<NUMBER OF LINKS> 6\n" + links)
    assert levels(warpfit, "net.tntp", "--source=1") == "0 2 1 4 2 3"


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["?", ">i4", "f8"])
def test_a_dense_array_needs_the_meaning_of_zero(warpfit, order, dtype):
    np.save("d.npy", np.array([[0, 2, 0], [0, 0, 3], [0, 0, 0]], dtype, order=order))
    assert "--zero" in refusal(warpfit, "d.npy", "--source=0")
    assert levels(warpfit, "d.npy", "--source=1", "--zero=no-edge") == "inf 0 1"
    assert levels(warpfit, "d.npy", "--source=1", "--zero=edge") == "1 0 1"


def test_infinity_in_a_dense_array_is_no_edge(warpfit):
    np.save("d.npy", [[0, 1, np.inf], [np.inf, 0, 1], [np.nan, np.inf, 0]])
    assert levels(warpfit, "d.npy", "--source=1") == "inf 0 1"
    np.save("d.npy", np.ones((3, 2)))
    assert "d.npy: a graph's matrix must be square, not 3 x 2" in refusal(warpfit, "d.npy", "--source=0")


@pytest.mark.parametrize(("name", "load"), [("r.npy", np.load), ("r.mtx", scipy.io.mmread)])
def test_an_array_of_levels_comes_with_its_ids(warpfit, name, load):
    assert b"r.ids.csv" in warpfit.run("bfs", "g.csv", "--source=7", "-o", name).stdout
    assert_array_equal(load(name).ravel(), [np.inf, 0, 1, 2])
    assert Path("r.ids.csv").read_text().split() == ["vertex", "5", "7", "900", BIG]


def test_neither_file_changes_unless_both_can_be_written(warpfit):
    Path("long.csv").write_text(f"{'a' * 5000},b\n")
    for name in "r.npy", "r.ids.csv":
        Path(name).write_text("old")
    before = set(Path().iterdir())

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    assert "r.ids.csv" in refusal(warpfit, "long.csv", "--source=b", "-o", "r.npy", preexec_fn=limit_files)
    assert Path("r.npy").read_text() == Path("r.ids.csv").read_text() == "old"
    assert set(Path().iterdir()) == before


def test_the_summary_tells_what_was_read_and_reached(warpfit):
    summary = json.loads(warpfit.run("bfs", "g.csv", "--source=7,7", "--json", "--explain").stdout)
    assert [summary["graph"][key] for key in ("vertices", "edges", "directed")] == [4, 3, True]
    assert [summary["search"][key] for key in ("sources", "reached", "depth")] == [1, 3, 2]
    assert summary["device"].keys() >= {"backend", "name"}
    assert summary["time"]["measured_us"] > 0
    assert summary["explanation"]["candidates"]
    assert b"from 7: reached 3 of 4 vertices, depth 2" in warpfit.run("bfs", "g.csv", "--source=7").stdout


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--source=7,8"], 1, "--source: the graph has no vertex '8'"),
        (["--source=,"], 1, "no ids"),
        (["--source=@absent.txt"], 1, "absent.txt: No such file"),
        (["--source=7", "--from=tail", "--to=v"], 1, "no column 'tail'"),
        ([], 2, "--source"),
        (["--source=7", "--limit=-1"], 2, "--limit"),
        (["--source=7", "--zero=maybe"], 2, "--zero"),
        (["--source=7", "-o", "g.csv"], 2, "would replace the input g.csv"),
    ],
)
def test_a_mistake_is_named(warpfit, flags, status, message):
    assert message in refusal(warpfit, "g.csv", *flags, status=status)


@pytest.mark.parametrize(
    "text",
    [
        "p sp 3000000000 1\na 1 2 3\n",
        "3000000000 1\n2\n1\n",
        "% sym unweighted\n% 1 3000000000 3000000000\n1 2\n",
        "<NUMBER OF NODES> 3000000000\n<NUMBER OF LINKS> 0\n",
        "%%MatrixMarket matrix coordinate pattern general\n3000000000 3000000000 1\n1 2\n",
    ],
)
def test_more_vertices_than_memory_holds_are_refused_at_once(warpfit, text):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))

    name = "h.graph" if text[0].isdigit() else "h"
    Path(name).write_text(text)
    assert f"{name}: a graph of 3000000000 vertices" in refusal(
        warpfit, name, "--source=1", preexec_fn=limit_memory
    )
