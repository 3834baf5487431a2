"""The options of warpfit apsp, what it writes, and its exit status."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from conftest import Command
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csgraph

BIG = str(2**40)
TABLE = f"source,5,7,900,{BIG}\n5,0,2,3.5,103.5\n7,inf,0,1.5,101.5\n900,inf,inf,0,100\n{BIG},inf,inf,inf,0\n"


@pytest.fixture(autouse=True)
def graph(warpfit: Command) -> None:
    """The path 5 > 7 > 900 > 2^40."""
    Path("g.csv").write_text(f"u,v,weight\n7,900,1.5\n900,{BIG},100\n5,7,2\n")


def printed(warpfit: Command, *arguments: object, text: str = "") -> str:
    return warpfit.run("apsp", *arguments, "-o", "-", input=text.encode()).stdout.decode()


def refusal(warpfit: Command, *arguments: object, text: str = "", status: int = 1) -> str:
    done = warpfit.run("apsp", *arguments, status=status, input=text.encode())
    assert not done.stdout
    return done.stderr.decode()


def summary(warpfit: Command, *arguments: object) -> dict:
    return json.loads(warpfit.run("apsp", *arguments, "--json").stdout)


def test_prints_only_the_table_and_says_which_columns_it_used(warpfit: Command) -> None:
    done = warpfit.run("apsp", "g.csv", "-o", "-")
    assert done.stdout.decode() == TABLE
    assert done.stderr.decode().endswith("to 'v' (column 2), weight 'weight' (column 3)\n")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (f"--sources 900,5 --targets {BIG},5", f"source,{BIG},5 900,100,inf 5,103.5,0"),
        (f"--sources 7 --targets {BIG} --unweighted --dtype i32", f"source,{BIG} 7,2"),
        ("--sources 900 --targets 5 --undirected --dtype f32", "source,5 900,3.5"),
        ("--sources 5,7 --targets 900 --terminals 7", "source,900 5,inf 7,1.5"),
        ("--sources 5 --limit 3.5", f"source,5,7,900,{BIG} 5,0,2,3.5,inf"),
        ("--targets 900,7 --limit 2 --pairs", "source,target,distance 5,7,2 7,900,1.5 7,7,0 900,900,0"),
        ("--path 5,900", "vertex,distance 5,0 7,2 900,3.5"),
        ("--path 7,7", "vertex,distance 7,0"),
        ("--path 7,5", "vertex,distance"),
        (
            f"--sources 7,{BIG} --unweighted --centrality",
            "source,reached,mean_distance,eccentricity,closeness,harmonic "
            f"7,2,1.5,2,{2 / 3},1.5 {BIG},0,0,0,0,0",
        ),
    ],
)
def test_options_change_the_result(warpfit: Command, flags: str, expected: str) -> None:
    assert printed(warpfit, "g.csv", *flags.split()).split() == expected.split()


def test_the_summary_sums_up_the_distances_or_gives_the_route(warpfit: Command) -> None:
    paths = summary(warpfit, "g.csv")["paths"]
    assert (paths["routes"], paths["mean_distance"], paths["longest"]) == (6, 52, 103.5)
    assert summary(warpfit, "g.csv", "--limit=2")["paths"]["routes"] == 2
    assert summary(warpfit, "g.csv", "--path=5,900")["paths"] == {
        "distance": 3.5,
        "route": [5, 7, 900],
        "file": None,
    }
    assert b"no route from 7 to 5" in warpfit.run("apsp", "g.csv", "--path=7,5").stdout


@pytest.mark.parametrize("dtype", ["f64", "f32", "i64", "i32"])
def test_a_npy_file_streams_in_blocks_and_matches_scipy(warpfit: Command, dtype: str) -> None:
    random = np.random.default_rng(1)
    matrix = scipy.sparse.coo_array(random.integers(1, 1000, (300, 300)) * (random.random((300, 300)) < 0.01))
    scipy.io.mmwrite("r.mtx", matrix)
    warpfit.run("apsp", "r.mtx", "--dtype", dtype, "--budget=1MB", "-o", "d.npy", "--predecessors=p.npy")
    expected = csgraph.dijkstra(matrix)
    found, before = np.load("d.npy"), np.load("p.npy")
    assert found.dtype == np.dtype(f"{dtype[0]}{int(dtype[1:]) // 8}")
    reached = np.isfinite(expected)
    assert_array_equal(found[reached], expected[reached])
    assert set(found[~reached]) == {np.inf if dtype[0] == "f" else np.iinfo(found.dtype).max}
    assert_array_equal(before >= 0, reached & (expected > 0))
    rows, columns = np.nonzero(before >= 0)
    last = before[rows, columns]
    assert_array_equal(expected[rows, last] + matrix.toarray()[last, columns], expected[rows, columns])
    assert Path("d.ids.csv").read_text().split() == ["vertex", *map(str, range(1, 301))]


def test_matrix_market_holds_every_entry_or_the_pairs_within_a_limit(warpfit: Command) -> None:
    warpfit.run("apsp", "g.csv", "--sources=900,5", "-o", "d.mtx")
    assert_array_equal(scipy.io.mmread("d.mtx").toarray(), [[np.inf, np.inf, 0, 100], [0, 2, 3.5, 103.5]])
    assert Path("d.ids.csv").read_text() == "vertex\n900\n5\n"
    assert Path("d.targets.csv").read_text() == f"vertex\n5\n7\n900\n{BIG}\n"
    assert summary(warpfit, "g.csv", "--limit=2", "-o", "d.mtx")["paths"]["pairs"] == 6
    assert sorted(scipy.io.mmread("d.mtx").data) == [0, 0, 0, 0, 1.5, 2]


def test_predecessors_as_csv_are_ids(warpfit: Command) -> None:
    warpfit.run("apsp", "g.csv", "--sources=7", "--predecessors=p.csv")
    assert Path("p.csv").read_text() == f"source,5,7,900,{BIG}\n7,,,7,900\n"


def test_real_weights_read_back_exactly_and_whole_ones_have_no_exponent(warpfit: Command) -> None:
    row = printed(warpfit, "-", "--sources=1", text="1 2 0.1\n2 3 0.2\n1 4 100000\n").split()[1]
    assert row == f"1,0,0.1,{0.1 + 0.2},100000"


def test_names_keep_their_spelling_and_formulas_stay_text(warpfit: Command) -> None:
    text = 'from,to,km\n"Washington, DC",=1+1,2\n=1+1,Oslo,3\n'
    header, *rows = csv.reader(io.StringIO(printed(warpfit, "-", text=text)))
    assert header == ["source", "'=1+1", "Oslo", "Washington, DC"]
    assert rows[2] == ["Washington, DC", "2", "5", "0"]


def test_more_than_three_columns_need_the_weight_named(warpfit: Command) -> None:
    text = "u,v,key,length\n1,2,0,7.5\n"
    assert "--weight; the columns are 1 'u', 2 'v', 3 'key', 4 'length'" in refusal(warpfit, "-", text=text)
    assert "1,0,7.5" in printed(warpfit, "-", "--weight=length", text=text)
    assert "1,0,1" in printed(warpfit, "-", "--unweighted", text=text)


def test_a_dense_matrix_must_say_what_zero_means(warpfit: Command) -> None:
    np.save("m.npy", [[0, 2.5], [0, 0]])
    assert "--zero" in refusal(warpfit, "m.npy")
    assert printed(warpfit, "m.npy", "--zero=no-edge").split()[1:] == ["0,0,2.5", "1,inf,0"]
    assert printed(warpfit, "m.npy", "--zero=edge").split()[1:] == ["0,0,2.5", "1,0,0"]


def test_no_route_passes_through_a_zone(warpfit: Command) -> None:
    head = "<NUMBER OF NODES> 4\n<FIRST THRU NODE> 3\n<NUMBER OF LINKS> 4\n<END OF METADATA>\n"
    links = "~ init_node term_node capacity length ;\n1 2 9 1 ;\n2 4 9 1 ;\n1 3 9 5 ;\n3 4 9 5 ;\n"
    rows = printed(warpfit, "-", "--weight=length", "--sources=1,2", text=head + links).split()
    assert rows[1:] == ["1,0,1,5,10", "2,inf,0,inf,1"]
    assert (
        printed(warpfit, "-", "--weight=length", "--zones", text=head + links)
        == "source,1,2\n1,0,1\n2,inf,0\n"
    )


def test_sums_past_53_bits_are_exact_or_refused(warpfit: Command) -> None:
    text = f"1 2 {2**53 - 1}\n2 3 2\n"
    assert "ask for i64" in refusal(warpfit, "-", "-o", "d.csv", text=text)
    assert not Path("d.csv").exists()
    assert printed(warpfit, "-", "--dtype=i64", "--path=1,3", text=text).split()[-1] == f"3,{2**53 + 1}"


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("u,v,w\na,b,2\nc,d,-3\nd,c,1\n", "", "negative cycle leaves no shortest routes: c > d > c"),
        ("10 20 -1\n", "--undirected", "10 > 20 > 10 (an undirected edge"),
        ("10 20 1\n20 30 0.5\n", "--dtype i32", "the edge from 20 to 30 weighs 0.5"),
        ("10 20 1\n20 30 -inf\n", "", "the edge from 20 to 30 weighs -inf"),
        ("u,v,w\n1,2,1\n2,3,\n", "", "<stdin>:3: the weight is blank"),
        ("1 2 2000000000\n2 3 2000000000\n", "--dtype i32", "overflows i32"),
        (
            "2 1 1\n2 5\n1 6\n",
            "--format metis",
            "vertex 1 lists 2, which does not list it in return with the same",
        ),
        ("1 2\n", "--targets 3", "--targets: the graph has no vertex '3'"),
        ("1 2\n", "--zones", "--zones: the graph has none"),
        ("1 2\n", "--path 1", "two vertices"),
        ("p sp 3000000 0\n", "-o d.npy", "d.npy needs at least 72 TB"),
    ],
)
def test_bad_input_is_named_in_the_files_own_ids(warpfit: Command, text: str, flags: str, cause: str) -> None:
    assert cause in refusal(warpfit, "-", *flags.split(), text=text)


@pytest.mark.parametrize(
    "flags",
    [
        "--path=5,7 --sources=5",
        "--path=5,7 -o d.npy",
        "--pairs -o d.npy",
        "--pairs --centrality",
        "--weight=3 --unweighted",
        "--predecessors=p.mtx",
        "--predecessors=d.csv -o ./d.csv",
        "--limit=far",
        "--budget=lots",
        "-o g.csv",
    ],
)
def test_bad_usage_exits_with_2(warpfit: Command, flags: str) -> None:
    assert "--help" in refusal(warpfit, "g.csv", *flags.split(), status=2)


def test_a_limit_costs_what_it_finds_on_a_graph_too_large_for_a_table(warpfit: Command) -> None:
    count = 500_000
    Path("path.txt").write_text("".join(f"{v} {v + 1}\n" for v in range(count - 1)))
    assert summary(warpfit, "path.txt", "--limit=2")["paths"]["routes"] == 2 * count - 3


def test_centralities_match_scipy(warpfit: Command) -> None:
    matrix = np.random.default_rng(2).random((40, 40))
    np.save("m.npy", matrix)
    found = np.loadtxt(io.StringIO(printed(warpfit, "m.npy", "--centrality")), delimiter=",", skiprows=1)
    distances = csgraph.dijkstra(matrix)
    assert_allclose(found[:, 3:5], np.c_[distances.max(axis=1), 39 / distances.sum(axis=1)], rtol=1e-12)
