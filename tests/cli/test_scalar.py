import json
import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")

MIX = """__global__ void mix(int steps, const unsigned* keys, unsigned* out) {
  unsigned key = keys[threadIdx.x], value = threadIdx.x, seed = threadIdx.x / 32;
  for (int step = 0; step < steps; ++step) {
    seed = (seed ^ seed >> 7) * 2654435761U;
    key = (key ^ key >> 3) * 40503U;
    value = (value ^ seed) + (value >> 3 ^ key);
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}
"""
SHUFFLE = """__global__ void swap(float* data) {
  data[threadIdx.x] = __shfl_xor_sync(~0U, data[threadIdx.x], 1);
}
"""
POWER = """__global__ void scale(double rate, double step, double* data) {
  data[blockIdx.x * blockDim.x + threadIdx.x] *= pow(rate, step);
}
"""
FILTER = """__global__ void filter(int taps, const float* weights, const float* in, float* out) {
  float sum = 0;
  for (int tap = 0; tap < taps; ++tap) sum += weights[tap] * in[threadIdx.x + tap];
  out[threadIdx.x] = sum;
}
"""


def scalar(warpfit, source, *arguments, name="k.cu", status=0):
    Path(name).write_text(source)
    done = warpfit.run("scalar", name, *arguments, status=status)
    assert status == 0 or not done.stdout
    return (done.stderr if status else done.stdout).decode()


def mix(warpfit, *options, block="256", keys="u32[256]", **more):
    arguments = ["--arg", "steps=64", "--arg", f"keys={keys}", "--arg", "out=u32[200000]"]
    return scalar(warpfit, MIX, "--size", "135168", "--block", block, *arguments, *options, **more)


def line(study, number):
    return next(each for each in study["lines"] if each["place"] == f"k.cu:{number}")


def test_a_proof_depends_on_the_block_and_a_run_on_the_data(warpfit):
    study = json.loads(mix(warpfit, "--json"))
    assert 0 < study["proved_share"] <= study["uniform_share"] < 1
    assert sum(each["executed"] for each in study["lines"]) == pytest.approx(study["executed"])
    assert line(study, 4)["proved_share"] > 0.95
    assert line(study, 5)["uniform_share"] == 0
    other = json.loads(mix(warpfit, "--json", block="48,2", keys="u32[256]:7"))
    assert line(other, 4)["proved_share"] == line(other, 5)["proved_share"] == 0
    assert line(other, 5)["uniform_share"] == 1


def test_the_design_takes_the_work_that_hopper_cannot(warpfit):
    runs = json.loads(mix(warpfit, "--json"))["runs"]
    assert 0 == runs["none"]["scalar_instructions"] < runs["hopper"]["scalar_instructions"]
    assert runs["design"]["speedup_over_hopper"] == runs["hopper"]["cycles"] / runs["design"]["cycles"] > 1.2
    energy = {name: run["estimated_energy_uj"] for name, run in runs.items()}
    assert energy["design"]["registers"] < energy["none"]["registers"]
    assert sum(runs["design"]["stalls"].values()) == pytest.approx(1)
    options = ["--unit", "integer", "--scheduler", "greedy-then-oldest", "--dispatch", "single"]
    assert json.loads(mix(warpfit, "--json", *options))["runs"]["design"] == runs["hopper"]


def test_it_says_where_a_kernel_depends_on_a_warp_of_32(warpfit):
    wide = json.loads(mix(warpfit, "--json", "--warp-size", "64", "--sub-warps"))
    assert (wide["runs"]["design"]["warp_size"], wide["runs"]["design"]["sub_warps"]) == (64, True)
    assert wide["notes"][0].startswith("k.cu:2: ") and "warp of 32" in wide["notes"][0]
    options = ["--size", "64", "--block", "64", "--arg", "data=f32[64]", "--warp-size", "16", "--json"]
    study = json.loads(scalar(warpfit, SHUFFLE, *options))
    assert study["runs"]["design"]["warp_size"] == 32
    assert study["notes"][0].startswith("k.cu:2: shfl") and "no other" in study["notes"][0]


def test_the_text_and_the_report_hold_advice_and_keep_names_as_text(warpfit):
    options = ["--size", "65536", "--block", "256", "--arg", "rate=0.5", "--arg", "step=1.5"]
    text = scalar(warpfit, POWER, *options, "--arg", "data=f64[65536]", "--report", "r.html", name="<b>.cu")
    page = Path("r.html").read_text()
    for words in ("on the host", "speed-up over hopper", "energy, an estimate"):
        assert words in text and words in page
    assert "<b>.cu:2" in text and "&#60;b&#62;.cu:2" in page and "<b>" not in page


@pytest.mark.parametrize(("taps", "expected"), [(16, [("constant", "k.cu:3")]), (256, [])])
def test_constant_memory_is_advised_only_for_a_small_table(warpfit, taps, expected):
    values = (f"taps={taps}", "weights=f32[taps]", "in=f32[512]", "out=f32[64]")
    arguments = [f"--arg={value}" for value in values]
    study = json.loads(scalar(warpfit, FILTER, "--size", "64", "--block", "64", "--json", *arguments))
    assert [(advice["kind"], advice["place"]) for advice in study["advice"]] == expected


def test_bad_input_and_bad_usage_are_refused_and_write_nothing(warpfit):
    assert "k.cu:2" in mix(warpfit, "--report", "r.html", keys="u32[8]", status=1)
    assert not Path("r.html").exists()
    assert "--warp-size" in mix(warpfit, "--warp-size", "24", status=2)
    mix(warpfit, "--report", "k.cu", status=2)
    assert Path("k.cu").read_text() == MIX
