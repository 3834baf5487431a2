"""What --report writes, read back with an HTML parser and a PNG decoder of the test's own."""

import base64
import json
import struct
import zlib
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_array_equal

HOSTILE = "<script>&\"'<img src=x>"


class Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.elements: list[tuple[str, dict]] = []
        self.texts: list[str] = []
        self.feed(Path("r.html").read_text(errors="replace"))

    def handle_starttag(self, tag: str, attrs: list) -> None:
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data: str) -> None:
        self.texts.append(data)

    def all(self, name: str) -> list[dict]:
        return [attributes for tag, attributes in self.elements if tag == name]

    def picture(self) -> np.ndarray:
        """Each dot's shade, where 0 is empty."""
        (image,) = self.all("img")
        png = base64.b64decode(image["src"].removeprefix("data:image/png;base64,"), validate=True)[8:]
        chunks = {}
        while png:
            (size,) = struct.unpack(">I", png[:4])
            assert png[size + 8 : size + 12] == struct.pack(">I", zlib.crc32(png[4 : size + 8]))
            chunks[png[4:8]], png = png[8 : size + 8], png[size + 12 :]
        width, height = struct.unpack(">II", chunks[b"IHDR"][:8])
        return np.frombuffer(zlib.decompress(chunks[b"IDAT"]), np.uint8).reshape(height, width + 1)[:, 1:]


def report(warpfit, *arguments, **options) -> Page:
    warpfit.run(*arguments, "--report", "r.html", **options)
    return Page()


def write_path_laplacian(size: int) -> str:
    scipy.io.mmwrite("l.mtx", scipy.sparse.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(size, size)))
    return "l.mtx"


@pytest.mark.parametrize(
    ("arguments", "figures"),
    [
        ("spmv l.mtx", ["Sparsity", "Row lengths"]),
        ("solve l.mtx", ["Sparsity", "Row lengths", "Convergence"]),
        ("pagerank l.mtx --unweighted", ["Adjacency matrix", "Degrees", "Convergence"]),
        ("bfs a.mtx --source 1", ["Adjacency matrix", "Out-degrees", "Levels"]),
        ("apsp a.mtx", ["Adjacency matrix", "Out-degrees"]),
        ("chain 40 2 50 3 60", ["Dimensions"]),
    ],
)
def test_a_report_stands_alone_and_holds_the_explanation(warpfit, arguments, figures):
    write_path_laplacian(20)
    done = warpfit.run(*arguments.split(), "--report", "r.html", "--json", "--explain")
    explanation, page = json.loads(done.stdout)["explanation"], Page()
    names = [candidate["name"] for candidate in explanation["candidates"]]
    assert {*figures, *names, *explanation["features"], explanation["reason"]} <= set(page.texts)
    assert len(page.all("circle")) == 1
    assert not page.all("script") and not page.all("link")
    assert all(image["src"].startswith("data:") for image in page.all("img"))


def test_a_small_matrix_is_drawn_entry_by_entry(warpfit):
    page = report(warpfit, "spmv", "a.mtx")
    assert_array_equal(page.picture() > 0, [[1, 1, 0], [0, 0, 0], [0, 1, 1]])
    assert {"1 row with 0 entries", "2 rows with 2 entries"} <= set(page.texts)
    transposed = report(warpfit, "spmv", "a.mtx", "--transpose")
    assert_array_equal(transposed.picture() > 0, [[1, 0, 0], [1, 0, 1], [0, 0, 1]])


def test_an_undirected_graph_is_drawn_both_ways(warpfit):
    page = report(warpfit, "bfs", "-", "--undirected", "--source=1", input=b"u,v\n1,2\n1,3\n3,3\n")
    assert_array_equal(page.picture() > 0, [[0, 1, 1], [1, 0, 0], [1, 0, 1]])


def test_one_stray_entry_and_one_long_row_show_in_a_large_matrix(warpfit):
    size = 256 * 400
    rows = np.r_[np.arange(size), np.zeros(399, int), size - 1]
    columns = np.r_[np.arange(size), np.arange(1, 400), 0]
    scipy.io.mmwrite("m.mtx", scipy.sparse.coo_array((np.ones(rows.size), (rows, columns))))
    page = report(warpfit, "spmv", "m.mtx")
    expected = np.eye(256, dtype=bool)
    expected[-1, 0] = True
    assert_array_equal(page.picture() > 0, expected)
    assert page.picture()[-1, 0] < page.picture()[1, 1]
    assert "1 row with 256 to 511 entries" in page.texts


def test_a_report_stays_small_after_thousands_of_iterations(warpfit):
    page = report(warpfit, "solve", write_path_laplacian(6000))
    assert 300 < len(page.all("polyline")[0]["points"].split()) < 610
    assert Path("r.html").stat().st_size < 40_000


def test_a_solver_that_fails_still_reports_how_it_went(warpfit):
    page = report(warpfit, "solve", write_path_laplacian(100), "--max-iterations=5", status=1)
    assert "Convergence" in page.texts
    assert any(text.startswith("no convergence after 5 iterations") for text in page.texts)


def test_names_from_files_stay_text(warpfit):
    name = HOSTILE + "\udcff.csv"
    cell = HOSTILE.replace('"', '""')
    Path(name).write_text(f'source,target\nb,"{cell}"\n')
    page = report(warpfit, "pagerank", name)
    assert not page.all("script") and len(page.all("img")) == 1
    assert any(text.startswith(HOSTILE + " (0.") for text in page.texts)
    assert f"pagerank {HOSTILE}\ufffd.csv" in page.texts


@pytest.mark.parametrize("sizes", ["0 0 0", "3 0 0", "5 5 0", "1 100000 0"])
def test_a_matrix_with_no_entries_has_a_report_with_no_nan(warpfit, sizes):
    matrix = f"%%MatrixMarket matrix coordinate real general\n{sizes}\n".encode()
    page = report(warpfit, "spmv", "-", input=matrix)
    places = [
        str(value) for tag, attributes in page.elements if tag != "img" for value in attributes.values()
    ]
    assert not [value for value in places if "nan" in value or "inf" in value]


def test_a_report_leaves_a_printed_result_alone(warpfit):
    done = warpfit.run("spmv", "a.mtx", "-o", "-", "--report", "r.html")
    assert (done.stdout, done.stderr) == (b"3\n0\n7\n", b"")
    assert "Sparsity" in Page().texts


def test_a_report_cannot_take_the_name_of_a_matrix(warpfit):
    assert "must end in .html" in warpfit.refusal("--report", "b.mtx", "a.mtx", status=2)
    assert "cannot write" in warpfit.refusal("absent.mtx", "--report", "nowhere/r.html")


def test_json_gives_what_each_candidate_was_priced_by(warpfit):
    for candidate in warpfit.summary("a.mtx", "--explain")["explanation"]["candidates"]:
        assert candidate["work"]["bytes"] > 0 and candidate["correction"] > 0
        assert len(candidate["mappings_us"]) == 4 and min(candidate["mappings_us"]) > 0
