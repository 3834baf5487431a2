import os

import numpy as np
import pytest
import scipy.sparse

import warpfit

os.environ["WARPFIT_HOME"] = "off"  # No test may use the user's profiles and choices.


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not warpfit.has_gpu():
        pytest.skip(warpfit.why_no_gpu())
    return request.param


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def laplacian():
    """Symmetric and positive definite, with distinct eigenvalues."""
    return scipy.sparse.diags_array(
        [-1.0, np.linspace(2.5, 4, 60), -1.0], offsets=[-1, 0, 1], shape=(60, 60)
    ).tocsr()


@pytest.fixture
def roads(rng):
    """Directed, with some pairs unreachable, and no two routes equally long."""
    return scipy.sparse.random_array((70, 70), density=0.04, rng=rng, format="csr")
