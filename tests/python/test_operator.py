import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import linalg

import warpfit

DENSE = np.array([[1.0, 2, 0], [0, 0, 0], [0, 3, 4]])
X = np.array([1.0, 10, 100])


def planned(dense=DENSE, **options):
    return warpfit.plan(scipy.sparse.csr_array(dense), **options)


@pytest.mark.parametrize("format", ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"])
@pytest.mark.parametrize("kind", ["array", "matrix"])
def test_every_format_multiplies_both_ways(format, kind, device):
    A = warpfit.plan(getattr(scipy.sparse, f"{format}_{kind}")(DENSE), device=device)
    assert A.device == device
    assert_array_equal(A @ X, [21, 0, 430])
    assert_array_equal(A.T @ X, [1, 302, 400])
    assert_array_equal(X @ A, [1, 302, 400])


@pytest.mark.parametrize("matrix_type", "?bHiLfdFD")
def test_types_promote_as_numpys_do(matrix_type, device):
    dense = DENSE.astype(matrix_type)
    A = planned(dense, device=device)
    assert A.dtype == (matrix_type if matrix_type in "fdFD" else "d")
    for vector_type in ["?", "b", "l", "e", "f", "d", "F", "D", ">f8"]:
        x = X.astype(vector_type)
        expected = dense.astype(A.dtype) @ x
        assert_array_equal(A @ x, expected, strict=True)


def test_a_double_vector_keeps_its_digits_with_a_single_matrix():
    assert (planned(np.float32([[1]])) @ [1 + 1e-12])[0] == 1 + 1e-12


def test_complex_transpose_and_adjoint_differ(device):
    C, z = planned([[1 + 2j, 3j], [0, 4]], device=device), np.array([1, 1j])
    assert_array_equal(C @ z, [-2 + 2j, 4j])
    assert_array_equal(C.T @ z, [1 + 2j, 7j])
    assert_array_equal(C.H @ z, [1 - 2j, 1j])
    assert_array_equal(C.H.T @ z, [4 - 2j, 4j])
    C.update([1j, 2j, 3j])
    assert_array_equal(C.rmatvec(z), [-1j, 3 - 2j])


def test_strided_read_only_and_unaligned_arrays(device):
    A = planned(device=device)
    frozen = X.copy()
    frozen.flags.writeable = False
    unaligned = np.frombuffer(b"\0" + X.tobytes(), offset=1)
    for x in (np.repeat(X, 2)[::2], X[::-1].copy()[::-1], frozen, unaligned, X.tolist()):
        assert_array_equal(A @ x, [21, 0, 430])
    assert_array_equal(A @ np.broadcast_to(1.0, 3), [3, 0, 7])


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("count", [0, 1, 5])
def test_columns_of_a_matrix(order, count, rng, device):
    matrix = scipy.sparse.random_array((30, 20), density=0.2, rng=rng)
    xs = np.asarray(rng.random((20, count)), order=order)
    assert_allclose(warpfit.plan(matrix, device=device) @ xs, matrix @ xs, strict=True)


def test_out_gets_the_result_and_spares_its_neighbours(device):
    A, y = planned(device=device), np.full(6, np.nan)
    assert A.matvec(X, out=y[:3]).base is y
    assert_array_equal(y, [21, 0, 430, np.nan, np.nan, np.nan])
    A.matvec(X, out=y[1::2])
    assert_array_equal(y, [21, 21, 430, 0, np.nan, 430])


def test_wrong_vectors_are_refused():
    A, frozen = planned(), np.zeros(3)
    frozen.flags.writeable = False
    for x, out, message in [
        (np.ones(4), None, r"shape \(4,\)"),
        (X, np.zeros(4), r"out is \(4,\)"),
        (X, np.zeros(3, np.float32), "float32"),
        (X, [0, 0, 0], "out must be an array"),
        (X, frozen, "read-only"),
        (X, X, "overlap"),
    ]:
        with pytest.raises(ValueError, match=message):
            A.matvec(x, out)
    with pytest.raises(TypeError, match="not numbers"):
        A @ np.array(["a", "b", "c"])


def test_wrong_matrices_and_options_are_refused():
    broken = scipy.sparse.csr_array(DENSE)
    broken.indices[2] = 3
    with pytest.raises(warpfit.InputError, match="entry 2 is in column 3"):
        warpfit.plan(broken)
    with pytest.raises(TypeError, match="sparse matrix"):
        warpfit.plan(DENSE)
    with pytest.raises(warpfit.InputError, match="'gpu'"):
        planned(device="gpu")
    with pytest.raises(warpfit.InputError, match="int32"):
        planned(dtype=np.int32)


@pytest.mark.parametrize("shape", [(2, 0), (0, 2), (0, 0), (2, 2)])
def test_a_matrix_with_no_entries(shape, device):
    assert_array_equal(planned(np.zeros(shape), device=device) @ np.ones(shape[1]), np.zeros(shape[0]))


def test_a_plan_is_a_snapshot():
    matrix = scipy.sparse.csr_array(DENSE)
    A = warpfit.plan(matrix)
    matrix.data[:], matrix.indices[:] = 9, 0
    del matrix
    gc.collect()
    assert_array_equal(A.T @ X, [1, 302, 400])


@pytest.mark.parametrize("updatable", [False, True])
def test_an_update_reaches_plans_made_before_and_after(updatable, device):
    A = planned(device=device, updatable=updatable)
    transpose = A.T
    transpose @ X
    values = np.array([5.0, 6, 7, 8])
    A.update(values)
    values[:] = 0
    assert_array_equal(A @ X, [65, 0, 870])
    assert_array_equal(transpose @ X, [5, 706, 800])
    assert_array_equal(A @ (X * 1j), [65j, 0, 870j])
    with pytest.raises(warpfit.InputError, match="4 entries"):
        A.update([1, 2])


def test_a_plan_that_keeps_no_matrix_says_what_it_cannot_do():
    A = planned(keep=False, updatable=True)
    A.update([5, 6, 7, 8])
    assert_array_equal(A @ X, [65, 0, 870])
    with pytest.raises(warpfit.InputError, match="the transpose.*keep=False"):
        A.T @ X


def test_scipys_solvers_take_a_plan(laplacian, rng, device):
    A, x = warpfit.plan(laplacian, device=device), rng.random(60)
    b = laplacian @ x
    assert_allclose(linalg.cg(A, b, rtol=1e-12)[0], x, rtol=1e-7)
    assert_allclose(linalg.gmres(A, b, rtol=1e-12)[0], x, rtol=1e-7)
    assert_allclose(linalg.lsqr(A, b, atol=1e-13, btol=1e-13, iter_lim=999)[0], x, rtol=1e-7)
    assert_allclose(linalg.eigsh(A, k=2, v0=x)[0], np.linalg.eigvalsh(laplacian.toarray())[-2:])


def test_operators_combine():
    A = planned()
    assert_array_equal((2 * A + A.T @ A - A * 3) @ X, (DENSE.T @ DENSE - DENSE) @ X)


def test_threads_share_a_plan(laplacian, rng, device):
    A, xs = warpfit.plan(laplacian, device=device), rng.random((64, 60))
    with ThreadPoolExecutor(4) as pool:
        assert_allclose(list(pool.map(A.rmatvec, xs)), xs @ laplacian)


def test_a_small_matrix_stays_on_the_cpu_and_explains_itself():
    A = planned()
    explanation = A.explain()
    assert A.device == "cpu"
    assert explanation.device.startswith("CPU")
    assert explanation.candidates[0].name in str(explanation)
    assert explanation.candidates[0].name in A._repr_html_()
