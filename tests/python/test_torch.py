import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csgraph

import warpfit

torch = pytest.importorskip("torch")
assert_close = torch.testing.assert_close
pytestmark = pytest.mark.filterwarnings("ignore:Sparse:UserWarning")


@pytest.fixture
def dense(roads, device):
    return torch.tensor(roads.toarray()[:12, :40]).to(device)


@pytest.fixture
def x(rng, device):
    return torch.tensor(rng.random(40)).to(device)


@pytest.mark.parametrize("layout", ["coo", "csr", "csc"])
def test_every_layout_multiplies_where_it_lies(layout, dense, x, device):
    A = warpfit.plan(dense.cpu().to_sparse(layout=getattr(torch, f"sparse_{layout}")).to(device))
    assert A.device == device
    for _ in range(2):  # On a GPU the second takes the shortcut.
        assert_allclose((A @ x).cpu(), dense.cpu() @ x.cpu())
    assert (A @ x).device == x.device


def test_duplicates_in_an_uncoalesced_tensor_add():
    A = warpfit.plan(
        torch.sparse_coo_tensor([[0, 0, 0], [2, 0, 2]], [5.0, 1, -2], (1, 3), check_invariants=True)
    )
    assert (A @ torch.tensor([1.0, 10, 100])).tolist() == [301]


def test_views_and_other_types(dense, x):
    A, z = warpfit.plan(dense.to_sparse()), x * (1 + 2j)
    for other in (
        x.repeat_interleave(2)[::2],
        x.float(),
        x.bfloat16(),
        z,
        z.conj(),
        z.conj().imag,
        x.expand(3, 40).T,
    ):
        A @ x.to(other.dtype)
        wide = torch.promote_types(other.dtype, torch.float64)
        assert_close((A @ other).cpu(), dense.cpu().to(wide) @ other.cpu().to(wide))


@pytest.mark.parametrize("factor", [1, 1 + 2j])
def test_gradients_reach_x(factor, dense, x):
    A = warpfit.plan((dense * factor).to_sparse())
    A @ x
    assert torch.autograd.gradcheck(A.matvec, [x.requires_grad_()])
    assert torch.autograd.gradgradcheck(lambda v: (A @ v).abs().square().sum(), [x], fast_mode=True)


def test_what_would_spoil_a_gradient_is_refused(dense, x):
    A = warpfit.plan(dense.to_sparse())
    y = A @ x
    weights = torch.ones_like(y, requires_grad=True)
    loss = (weights * y).sum()
    A.matvec(x, out=y)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with pytest.raises(warpfit.InputError, match="gradient"):
        A.matvec(x.requires_grad_(), out=y)
    loss = (A @ x).sum()
    A.update(np.ones(A.nnz))
    with pytest.raises(warpfit.InputError, match="updated"):
        loss.backward()


def test_cuda_products_go_on_the_current_stream(dense, x, device):
    if device == "cpu":
        pytest.skip("the CPU has no streams")
    A, graph = warpfit.plan(dense.to_sparse()), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        careful, quick = A @ x, A @ x
    x += 1
    graph.replay()
    assert_close(careful.cpu(), dense.cpu() @ x.cpu())
    assert_close(quick, careful)


def test_graph_results_are_tensors(roads, laplacian, device):
    dense = torch.tensor(roads.toarray()).to(device)
    for graph in (dense, dense.to_sparse()):
        found = warpfit.csgraph.shortest_path(graph, return_predecessors=True)
        for tensor, expected in zip(
            found, csgraph.shortest_path(roads, return_predecessors=True), strict=True
        ):
            assert tensor.device == dense.device
            assert_allclose(tensor.cpu(), expected)
    assert_allclose(warpfit.pagerank(dense.to_sparse()).array.cpu(), warpfit.pagerank(roads).array)
    solution = warpfit.cg(laplacian, torch.ones(60, dtype=torch.float64, device=device))
    assert_allclose(laplacian @ solution.cpu().numpy(), 1, rtol=1e-6)
