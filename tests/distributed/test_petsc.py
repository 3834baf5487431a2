"""Runs a plain PETSc program, whose tests compare the matrix type with AIJ."""

import pytest


def command(launch, *options):
    library = launch.build / "libwarpfit_petsc.so"
    return [launch.build / "petsc_test", "-dll_append", library, "-mat_type", "aijwarpfit", *options]


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_a_program_gets_the_type_by_its_options(launch, device, ranks):
    options = []
    if device == "cuda":
        if b"libcudart" not in launch.run(0, "ldd", launch.build / "petsc_test").stdout:
            pytest.skip("PETSc was built without CUDA")
        options = ["-mat_vec_type", "cuda", "-use_gpu_aware_mpi", "0"]
    text = launch.run(ranks, *command(launch, *options)).stdout
    assert b"and with AIJ" in text
    assert (b"SKIPPED" in text) == (device == "cpu")


def test_options_reach_the_plan(launch):
    options = ["--gtest_filter=*Updates", "-mat_warpfit_explain", "-mat_warpfit_candidate"]
    text = launch.run(1, *command(launch, *options, "csr", "-mat_warpfit_threads", 3)).stdout.decode()
    assert "* csr" in text
    assert "CPU, 3 threads" in text
    refusal = launch.run(1, *command(launch, *options, "none"), fails=True).stderr.decode()
    assert "warpfit: no candidate" in refusal
