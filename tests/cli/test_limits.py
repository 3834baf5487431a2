"""Input past a limit of docs/limits.md is refused at once, even with little memory."""

import gzip
import os
import resource
from pathlib import Path

import pytest

HUGE = 10**18
MANY = 3 * 10**9  # Within the limit on rows and vertices, but not within memory.


def market(kind: str, sizes: str) -> bytes:
    return f"%%MatrixMarket matrix {kind}\n{sizes}\n1 1 1\n".encode()


def boeing(kind: str, *sizes: int) -> bytes:
    numbers = " ".join(f"{size:13}" for size in sizes)
    return (
        f"title\n3 1 1 1\n{kind:14}{numbers}\n{'(5I3)':16}{'(5I3)':16}(3F6.1)\n  1  2\n  1\n   1.0\n".encode()
    )


def npy(shape: str) -> bytes:
    header = f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }}\n".encode()
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + bytes(8)


def tntp(nodes: int, links: int, first_thru: int = 1) -> bytes:
    return (
        f"<NUMBER OF NODES> {nodes}\n<FIRST THRU NODE> {first_thru}\n<NUMBER OF LINKS> {links}\n"
        "<END OF METADATA>\n~ init_node term_node length ;\n1 2 1 ;\n"
    ).encode()


MATRICES = {
    "entries": market("coordinate real general", f"9 9 {HUGE}"),
    "rows": market("coordinate real general", f"{HUGE} {HUGE} 1"),
    "rows in memory": market("coordinate real symmetric", f"{MANY} {MANY} 1"),
    "array": market("array real general", f"{MANY} {MANY}")[:-5],
    "boeing entries": boeing("RUA", 1, 1, HUGE, 0),
    "boeing columns": boeing("RUA", MANY, MANY, 1, 0),
}
GRAPHS = {
    "dimacs edges": f"p sp 2 {HUGE}\na 1 2 1\n".encode(),
    "dimacs vertices": f"p sp {HUGE} 1\na 1 2 1\n".encode(),
    "dimacs vertices in memory": f"p sp {MANY} 1\na 1 2 1\n".encode(),
    "konect": f"% sym\n% 1 {MANY} {MANY}\n1 2\n".encode(),
    "tntp links": tntp(2, HUGE),
    "tntp zones": tntp(MANY, 1, MANY),
    "npy": npy(f"({MANY}, {MANY})"),
    **MATRICES,
}


def refusal(warpfit, command: str, data: bytes, seconds: int = 1) -> str:
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    Path("in").write_bytes(data)
    few_stacks = {**os.environ, "OMP_NUM_THREADS": "2"}
    done = warpfit.run(*command.split(), "--device=cpu", status=1, preexec_fn=limit, env=few_stacks)
    message = done.stderr.decode()
    assert "out of memory" not in message  # That comes of trying.
    return message


@pytest.mark.parametrize("name", MATRICES)
@pytest.mark.parametrize("command", ["spmv in --report r.html", "solve in"])
def test_a_matrix(warpfit, command, name):
    assert refusal(warpfit, command, MATRICES[name]).startswith("warpfit: in:")


@pytest.mark.parametrize("name", GRAPHS)
def test_a_graph(warpfit, name):
    assert refusal(warpfit, "bfs in --source 1 --report r.html", GRAPHS[name]).startswith("warpfit: in:")


@pytest.mark.parametrize("sizes", [f"{MANY} 1", f"2 {HUGE}"])
def test_a_metis_graph(warpfit, sizes):
    assert refusal(warpfit, "apsp in --format metis", f"{sizes}\n2\n1\n".encode()).startswith("warpfit: in:")


@pytest.mark.parametrize("data", [npy(f"({HUGE},)"), market("coordinate real general", f"{MANY} 1 1")])
def test_a_vector(warpfit, data):
    assert refusal(warpfit, "spmv a.mtx --x in", data).startswith("warpfit: in:")


def test_a_chain(warpfit):
    assert "in:1:" in refusal(warpfit, "chain in", f"{HUGE} {HUGE} {HUGE} {HUGE}\n".encode())


def test_a_table_of_distances_that_no_disk_holds(warpfit):
    assert "d.npy needs at least 200 TB" in refusal(warpfit, "apsp in -o d.npy", b"p sp 5000000 1\na 1 2 1\n")


def test_packed_data_is_refused_as_it_outgrows_memory(warpfit):
    eight_gigabytes = gzip.compress(b"1 2\n" * (1 << 20)) * 2048
    assert "unpacking and reading it needs" in refusal(
        warpfit, "bfs in --source 1", eight_gigabytes, seconds=5
    )
