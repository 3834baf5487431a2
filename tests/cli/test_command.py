"""The options of warpfit spmv, what it prints, and its exit status."""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from numpy.testing import assert_allclose, assert_array_equal

HIDDEN_GPUS = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}


def write_matrix(kind, body):
    Path("m.mtx").write_text(f"%%MatrixMarket matrix coordinate {kind}\n{body}\n")
    return "m.mtx"


@pytest.fixture(params=["cpu", "auto"])
def device(request):
    return f"--device={request.param}"


def test_x_is_all_ones_and_only_the_result_is_printed(warpfit, device):
    done = warpfit.run("spmv", "a.mtx", device, "-o", "-")
    assert (done.stdout, done.stderr) == (b"3\n0\n7\n", b"")


@pytest.mark.parametrize("dtype", ["f64", "f32", "c128", "c64"])
def test_multiplies_in_each_type(warpfit, device, dtype):
    warpfit.run("spmv", "a.mtx", "--x", "x.txt", device, "--dtype", dtype, "-o", "y.npy")
    expected = np.array([21, 0, 430], dtype=f"{dtype[0]}{int(dtype[1:]) // 8}")
    assert_array_equal(np.load("y.npy"), expected, strict=True)


@pytest.mark.parametrize(
    ("kind", "body", "expected"),
    [
        ("real skew-symmetric", "2 2 1\n2 1 3", [-30, 3]),
        ("pattern symmetric", "2 2 2\n1 1\n2 1", [11, 1]),
        ("real general", "1 2 3\n1 2 5\n1 1 1\n1 2 -2", [31]),
        ("real general", "3 2 0", [0, 0, 0]),
        ("real general", "0 2 0", []),
    ],
)
def test_a_file_multiplies_as_the_matrix_it_stands_for(warpfit, device, kind, body, expected):
    assert_array_equal(warpfit.product(write_matrix(kind, body), device, "--x", "-", input=b"1 10"), expected)


def test_transpose_of_a_rectangle_takes_x_of_its_rows(warpfit, device):
    matrix = write_matrix("real general", "3 2 3\n1 1 1\n1 2 2\n3 2 3")
    assert_array_equal(warpfit.product(matrix, device, "--x", "x.txt", "--transpose"), [1, 302])


@pytest.mark.parametrize(
    ("flags", "expected"),
    [([], [-2 + 2j, 4j]), (["--transpose"], [1 + 2j, 7j]), (["--adjoint"], [1 - 2j, 1j])],
)
def test_complex_products(warpfit, device, flags, expected):
    matrix = write_matrix("complex general", "2 2 3\n1 1 1 2\n1 2 0 3\n2 2 4 0")
    assert_array_equal(warpfit.product(matrix, device, *flags, "--x", "-", input=b"1 1j"), expected)


def test_a_complex_vector_makes_the_product_complex(warpfit):
    assert_array_equal(warpfit.product("a.mtx", "--x", "-", input=b"1j 1 0"), [2 + 1j, 0, 3])


def test_a_type_that_would_lose_more_than_precision_is_refused(warpfit):
    assert "complex" in warpfit.refusal(write_matrix("complex general", "1 1 1\n1 1 0 1"), "--dtype", "f64")
    assert "overflows" in warpfit.refusal(write_matrix("real general", "1 1 1\n1 1 1e50"), "--dtype", "f32")


def test_a_result_alone_is_not_planned_for(warpfit):
    assert b"plan    coo" in warpfit.run("spmv", "a.mtx", "--x", "x.txt", "-o", "y.npy").stdout
    assert np.load("y.npy").tolist() == [21, 0, 430]
    assert warpfit.summary("a.mtx", "-o", "y.npy", "--device", "cpu")["plan"]["name"] != "coo"


def test_the_summary_says_what_was_read_planned_and_measured(warpfit):
    lines = warpfit.run("spmv", "a.mtx").stdout.decode().splitlines()
    assert [line.split()[0] for line in lines] == ["matrix", "x", "device", "plan", "time", "y"]
    assert "a.mtx: 3 x 3, 4 entries (Matrix Market coordinate real general)" in lines[0]


def test_json_is_one_object(warpfit):
    summary = warpfit.summary("a.mtx", "--device", "cpu", "--products", 1)
    assert summary["device"]["backend"] == "cpu"
    assert summary["matrix"]["entries"] == 4
    assert summary["time"]["predicted_low_us"] <= summary["time"]["predicted_high_us"]
    assert summary["y"]["norm"] == pytest.approx(58**0.5)


def test_the_summary_goes_to_standard_error_when_the_result_is_printed(warpfit):
    done = warpfit.run("spmv", "a.mtx", "--json", "-o", "-")
    assert done.stdout == b"3\n0\n7\n"
    assert json.loads(done.stderr)["y"]["length"] == 3


def test_each_explained_candidate_can_be_asked_for(warpfit, device):
    text = warpfit.run("spmv", "a.mtx", device, "--explain").stdout.decode()
    candidates = warpfit.summary("a.mtx", device, "--explain")["explanation"]["candidates"]
    for name in {candidates[0]["name"], candidates[-1]["name"]}:
        assert warpfit.summary("a.mtx", device, "--candidate", name)["plan"]["name"].startswith(name)
    assert text.count(candidates[0]["name"]) > 1
    assert "no such thing" in warpfit.refusal("a.mtx", device, "--candidate", "no such thing")


def test_with_no_gpu_auto_runs_and_cuda_is_refused(warpfit):
    assert b"no GPU" in warpfit.run("spmv", "a.mtx", env=HIDDEN_GPUS).stdout
    assert "GPU" in warpfit.refusal("a.mtx", "--device", "cuda", env=HIDDEN_GPUS)


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        [""],
        ["a.mtx", "--x", ""],
        ["a.mtx", "--unknown"],
        ["a.mtx", "--device", "tpu"],
        ["a.mtx", "--dtype", "f16"],
        ["a.mtx", "--products", "0"],
        ["a.mtx", "--transpose", "--adjoint"],
        ["a.mtx", "-o", "y.png"],
        ["a.mtx", "-o", "./a.mtx"],
        ["-", "--x", "-"],
    ],
)
def test_bad_usage_exits_with_2(warpfit, arguments):
    assert warpfit.refusal(*arguments, status=2).startswith("warpfit: ")


def test_help_lists_the_subcommands(warpfit):
    assert b"spmv" in warpfit.run("--help").stdout
    assert b"spmv" in warpfit.run(status=2).stderr


def test_an_unknown_subcommand_is_named_once(warpfit):
    message = warpfit.run("multiply", status=2).stderr.decode()
    assert "multiply" in message
    assert message.count("warpfit: ") == 1


def test_help_that_cannot_be_written_is_an_error(warpfit):
    with open("/dev/full", "wb") as full:
        assert b"cannot write" in warpfit.run("--help", status=1, stdout=full).stderr


@pytest.mark.parametrize("sizes", ["4000000000 4000000000 0", "200000000 1 0"])
def test_dimensions_that_memory_cannot_hold_are_refused_with_their_line(warpfit, sizes):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))

    message = warpfit.refusal(write_matrix("real general", sizes), "--device=cpu", preexec_fn=limit_memory)
    assert message.startswith("warpfit: m.mtx:2: a product of")


def test_the_demo_matrix_multiplies_as_in_scipy(warpfit, device):
    subprocess.run(
        [sys.executable, Path(__file__).parents[2] / "tools/demo_matrix.py", "demo.mtx"], check=True
    )
    matrix = scipy.io.mmread("demo.mtx", spmatrix=False)
    x = np.random.default_rng(1).standard_normal(matrix.shape[1])
    np.save("x.npy", x)
    assert_allclose(warpfit.product("demo.mtx", "--x", "x.npy", device), matrix @ x, atol=1e-9)
