import shutil

import numpy as np
import pytest

import warpfit

if not shutil.which("nvcc"):
    pytest.skip("there is no nvcc", allow_module_level=True)

GATHER = """extern "C" __global__ void gather(int n, const int* at, const float* in, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = SCALE * in[at[i]];
}"""
LAUNCH = dict(size=5000, block=1024)


def arguments(at):
    return {"n": np.int32(5000), "at": at, "in": "f32[n]", "out": np.zeros(5000, np.float32)}


def test_advice_fills_the_card_and_displays(tmp_path):
    file = tmp_path / "<b>.cu"
    file.write_text(GATHER)
    advice = warpfit.advise(file, **LAUNCH, args=arguments(np.arange(5000, dtype="i4")), defines=["SCALE=2"])
    assert advice.current.block == (1024, 1, 1)
    assert advice.block[0] < 1024
    assert advice.grid == (-(-5000 // advice.block[0]), 1, 1)
    assert advice.launch_line in str(advice)
    assert "gather&lt;&lt;&lt;" in advice._repr_html_()


def test_the_kernel_reads_the_array_that_it_is_given():
    with pytest.raises(warpfit.InputError, match="^kernel.cu:3.*byte 20000 of in"):
        warpfit.advise(GATHER, **LAUNCH, args=arguments(np.arange(1, 5001, dtype="i4")), defines=["SCALE=2"])


def test_wrong_options_are_refused():
    with pytest.raises(warpfit.InputError, match="positive"):
        warpfit.advise(GATHER, 0, 64)
    with pytest.raises(TypeError, match="name"):
        warpfit.advise(GATHER, **LAUNCH, args=(1, 2))
    with pytest.raises(TypeError, match="'arguments'"):
        warpfit.advise(GATHER, **LAUNCH, arguments={})


def test_a_loop_on_the_block_is_uniform_and_one_on_the_thread_is_not():
    source = """__global__ void mix(int n, unsigned* out) {
      unsigned h = SEED;
      for (int k = 0; k < n; ++k) h = (h ^ (h >> 7)) * 31 + k;
      out[blockIdx.x * blockDim.x + threadIdx.x] = h;
    }"""
    launch = dict(size=4096, block=128, args={"n": 64, "out": "u32[4096]"})
    plain, full = warpfit.Architecture("none"), warpfit.Architecture("full")
    uniform = warpfit.scalar(source, **launch, defines=["SEED=blockIdx.x"], architectures=[plain, full])
    varied = warpfit.scalar(source, **launch, defines=["SEED=threadIdx.x"])
    assert varied.uniform_share < 0.6 < 0.9 < uniform.uniform_share <= 1
    assert uniform.lines["kernel.cu:3"].uniform_share == 1
    assert uniform.simulations[plain].scalar_instructions == 0 < uniform.simulations[full].scalar_instructions
    assert "kernel.cu:3" in uniform._repr_html_()


def test_a_cupy_kernel_runs_with_the_advised_shape():
    cupy = pytest.importorskip("cupy")
    kernel = cupy.RawKernel(GATHER, "gather", options=("-DSCALE=2",))
    at, x = np.arange(5000, dtype="i4")[::-1].copy(), np.arange(5000, dtype="f4")
    args = {"n": 5000, "at": cupy.asarray(at), "in": cupy.asarray(x), "out": cupy.zeros(5000, "f4")}
    advice = warpfit.advise(kernel, **LAUNCH, args=args, trials=2)
    assert advice.measured_us > 0
    kernel(advice.grid, advice.block, tuple(args.values()))
    np.testing.assert_array_equal(args["out"].get(), 2 * x[at])
