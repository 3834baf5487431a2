import json
import shutil
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")

BY_ROWS = """#include <cstdio>
template <class T> __global__ void add(int n, const T* in, T* out) {
  int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < n && column < n) out[row * n + column] += in[row * n + column];
}
int main() { puts("host code"); }
"""
GATHER = """__global__ void gather(int n, const int* at, const float* in, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[at[i]];
}
"""
TILED = """#include "tile.h"
__global__ void flip(int n, const float* in, float* out) {
  __shared__ float tile[TILE][TILE + 1];
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  if (x < n && y < n) tile[threadIdx.y][threadIdx.x] = in[y * n + x];
  __syncthreads();
  x = blockIdx.y * TILE + threadIdx.x, y = blockIdx.x * TILE + threadIdx.y;
  if (x < n && y < n) out[y * n + x] = tile[threadIdx.x][threadIdx.y];
}
"""
SQUARE = ["--size", "2048,2048", "--arg", "n=2048", "--arg", "in=f32[n*n]", "--arg", "out=f32[n*n]"]


def advise(warpfit, source, *arguments, name="k.cu", status=0):
    Path(name).write_text(source)
    done = warpfit.run("advise", name, "--device", "cpu", *arguments, status=status)
    assert status == 0 or not done.stdout
    return (done.stderr if status else done.stdout).decode()


def test_the_advice_comes_as_json_a_report_and_t4(warpfit):
    options = ["--kernel", "add<float>", "--block", "32,8", "--json", "--report", "r.html", "-o", "t4.json"]
    advice = json.loads(advise(warpfit, BY_ROWS, *SQUARE, *options, name="<b>.cu"))
    x, y, z = advice["block"]
    assert x <= 8 and z == 1
    assert advice["grid"] == [2048 // x, 2048 // y, 1]
    assert advice["launch"] == f"add<float><<<dim3({2048 // x}, {2048 // y}), dim3({x}, {y})>>>(n, in, out);"
    assert (advice["why"][0]["cause"], advice["why"][0]["place"]) == ("coalescing", "<b>.cu:4")
    assert 0 < advice["time"]["predicted_low_us"] < advice["time"]["predicted_high_us"]
    report = Path("r.html").read_text()
    assert report.count('<td class="') == len(advice["shapes"])
    assert "&#60;b&#62;.cu:4" in report
    results = json.loads(Path("t4.json").read_text())["results"]
    assert results[0]["configuration"] == {"block_size_x": x, "block_size_y": y, "block_size_z": 1}
    assert results[0]["objectives"] == ["predicted_time"]


def test_a_macro_in_a_header_is_swept_with_the_block(warpfit):
    Path("tile.h").write_text("#define TILE 4\n")
    advice = json.loads(advise(warpfit, TILED, *SQUARE, "--block", "4,4", "--json"))
    side = advice["macros"]["TILE"]
    assert side > 4 and advice["block"] == [side, side, 1]


def test_an_array_from_a_file_is_what_the_kernel_reads(warpfit):
    options = ["--size", "5000", "--block", "1024", "--arg", "n=5000", "--arg", "at=@at.npy"]
    options += ["--arg", "in=f32[n]", "--arg", "out=f32[n]"]
    np.save("at.npy", np.arange(5000, dtype=np.int32))
    assert "gather<<<157, 32>>>(n, at, in, out);" in advise(warpfit, GATHER, *options)
    np.save("at.npy", np.arange(1, 5001, dtype=np.int32))
    assert "k.cu:3: thread (903, 0, 0) of block (4, 0, 0) reads byte 20000 of in" in advise(
        warpfit, GATHER, *options, status=1
    )


def test_errors_say_what_to_change(warpfit):
    launch = ["--size", "64", "--block", "64"]
    missing = advise(warpfit, GATHER, *launch, "--arg", "n=64", status=1)
    assert "add --arg 'at=i32[COUNT]' --arg 'in=f32[COUNT]' --arg 'out=f32[COUNT]'" in missing
    assert "--kernel 'add<float>'" in advise(warpfit, BY_ROWS, *launch, "--kernel", "add", status=1)
    assert "k.cu(3): error" in advise(warpfit, GATHER.replace("in[at", "inn[at"), *launch, status=1)
    assert "more than 1024 threads" in advise(warpfit, GATHER, "--size", "64", "--block", "64,64", status=1)
    assert "need a GPU" in advise(warpfit, GATHER, *launch, "--plan", "measure", status=1)
    assert "--size" in advise(warpfit, GATHER, "--size", "0", "--block", "64", status=2)
    assert "replace the input k.cu" in advise(warpfit, GATHER, *launch, "-o", "k.cu", status=2)
