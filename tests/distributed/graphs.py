import numpy as np
import scipy.sparse
import scipy.sparse.csgraph


def write_roads(path, side, whole=False):
    """A directed grid whose weights round when they are added, unless they are whole. Returns its matrix."""
    random = np.random.default_rng(1)
    cells = random.permutation(side * side).reshape(side, side)
    one = np.concatenate([cells[:, :-1].ravel(), cells[:-1].ravel()])
    other = np.concatenate([cells[:, 1:].ravel(), cells[1:].ravel()])
    starts, ends = np.concatenate([one, other]), np.concatenate([other, one])
    weights = random.uniform(0.1, 3, len(starts))
    weights = np.floor(10 * weights) if whole else weights
    lines = (f"{u},{v},{w!r}\n" for u, v, w in zip(starts, ends, weights.tolist(), strict=True))
    with open(path, "w") as file:
        file.writelines(["from,to,weight\n", *lines])
    return scipy.sparse.csr_array((weights, (starts, ends)))


def distances(matrix, sources=None):
    return scipy.sparse.csgraph.dijkstra(matrix, indices=sources)
