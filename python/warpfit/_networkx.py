"""The NetworkX backend. Its functions have NetworkX's names, arguments, results and errors."""

import math
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace

import networkx as nx
import numpy as np

from warpfit import _iterate
from warpfit._errors import ConvergenceError
from warpfit._graph import Graph
from warpfit._network import Lengths, Network, Routes, Tree, Weight, solve
from warpfit._places import Array, Native

Cutoff = float | None
Chances = Mapping[Hashable, float] | None

FEW_NODES = 200  # With fewer, NetworkX ends one search before it has handed the call over.


def convert_from_nx(graph: Native, *_: object, **__: object) -> Network:
    return Network(graph)


def convert_to_nx(result: Native, **_: object) -> Native:
    return result.original if isinstance(result, Network) else result


def should_run(name: str, arguments: Sequence[Native], options: Mapping[str, Native]) -> bool | str:
    """NetworkX asks only where it chooses the backend itself. A reason leaves the call to its own code."""
    if name.startswith(("all_pairs", "floyd", "johnson", "pagerank", "average")):
        return True
    if name == "shortest_path_length":
        return "NetworkX hands it to one of the other functions"
    has_cutoff = options.get("cutoff") is not None or (
        len(arguments) > 2 and arguments[2] is not None and "bellman" not in name
    )
    if has_cutoff or name in ("has_path", "descendants_at_distance"):
        return "the search may end long before it has seen the graph"
    return len(arguments[0] if arguments else options["G"]) >= FEW_NODES or "the graph is small"


def _for_dijkstra(G: Network, weight: Weight) -> Graph:
    graph = G.weighted(weight)
    if graph.weights is not None and (graph.weights < 0).any():
        raise NotImplementedError("Dijkstra's algorithm is not defined for negative weights")
    return graph


def _hop_limit(cutoff: Cutoff) -> Cutoff:
    """NetworkX goes on while the level is below the cutoff."""
    return None if cutoff is None or cutoff == math.inf else math.ceil(cutoff)


def _lengths(trees: Iterator[tuple[Hashable, Tree]]) -> Iterator[tuple[Hashable, Lengths]]:
    return ((source, tree.lengths()) for source, tree in trees)


def _routes(trees: Iterator[tuple[Hashable, Tree]]) -> Iterator[tuple[Hashable, Routes]]:
    return ((source, tree.routes()) for source, tree in trees)


def single_source_shortest_path_length(G: Network, source: Hashable, cutoff: Cutoff = None) -> Lengths:
    return G.hops(source, cutoff).lengths()


def single_target_shortest_path_length(G: Network, target: Hashable, cutoff: Cutoff = None) -> Lengths:
    return G.hops(target, cutoff, reverse=True).lengths()


def single_source_shortest_path(G: Network, source: Hashable, cutoff: Cutoff = None) -> Routes:
    return G.hops(source, cutoff).routes()


def all_pairs_shortest_path_length(G: Network, cutoff: Cutoff = None) -> Iterator[tuple[Hashable, Lengths]]:
    return _lengths(G.trees(G.unweighted, _hop_limit(cutoff)))


def all_pairs_shortest_path(G: Network, cutoff: Cutoff = None) -> Iterator[tuple[Hashable, Routes]]:
    return _routes(G.trees(G.unweighted, _hop_limit(cutoff), routes=True))


def single_source_dijkstra_path_length(
    G: Network, source: Hashable, cutoff: Cutoff = None, weight: Weight = "weight"
) -> Lengths:
    return G.tree(_for_dijkstra(G, weight), source, cutoff).lengths()


def single_source_dijkstra_path(
    G: Network, source: Hashable, cutoff: Cutoff = None, weight: Weight = "weight"
) -> Routes:
    return G.tree(_for_dijkstra(G, weight), source, cutoff, routes=True).routes()


def multi_source_dijkstra_path_length(
    G: Network, sources: Collection[Hashable], cutoff: Cutoff = None, weight: Weight = "weight"
) -> Lengths:
    if not sources:
        raise ValueError("sources must not be empty")
    return G.forest(_for_dijkstra(G, weight), G.find(sources), cutoff).lengths()


def all_pairs_dijkstra_path_length(
    G: Network, cutoff: Cutoff = None, weight: Weight = "weight"
) -> Iterator[tuple[Hashable, Lengths]]:
    return _lengths(G.trees(_for_dijkstra(G, weight), cutoff))


def all_pairs_dijkstra_path(
    G: Network, cutoff: Cutoff = None, weight: Weight = "weight"
) -> Iterator[tuple[Hashable, Routes]]:
    return _routes(G.trees(_for_dijkstra(G, weight), cutoff, routes=True))


def all_pairs_dijkstra(
    G: Network, cutoff: Cutoff = None, weight: Weight = "weight"
) -> Iterator[tuple[Hashable, tuple[Lengths, Routes]]]:
    trees = G.trees(_for_dijkstra(G, weight), cutoff, routes=True)
    return ((source, (tree.lengths(), tree.routes())) for source, tree in trees)


def single_source_bellman_ford_path_length(
    G: Network, source: Hashable, weight: Weight = "weight"
) -> Lengths:
    return G.tree(G.weighted(weight), source).lengths()


def single_source_bellman_ford_path(G: Network, source: Hashable, weight: Weight = "weight") -> Routes:
    return G.tree(G.weighted(weight), source, routes=True).routes()


def all_pairs_bellman_ford_path_length(
    G: Network, weight: Weight = "weight"
) -> Iterator[tuple[Hashable, Lengths]]:
    return _lengths(G.trees(G.weighted(weight)))


def all_pairs_bellman_ford_path(G: Network, weight: Weight = "weight") -> Iterator[tuple[Hashable, Routes]]:
    return _routes(G.trees(G.weighted(weight), routes=True))


def _for_method(G: Network, weight: Weight, method: str | None, methods: Collection[str | None]) -> Graph:
    if method not in methods:
        raise ValueError(f"method not supported: {method}")
    if method in (None, "dijkstra"):
        return _for_dijkstra(G, weight)
    return G.weighted(None if method == "unweighted" else weight)


def shortest_path_length(
    G: Network,
    source: Hashable = None,
    target: Hashable = None,
    weight: Weight = None,
    method: str = "dijkstra",
) -> Native:
    if source is None and target is not None and callable(weight):
        raise NotImplementedError("a function of weights would see each edge the wrong way round")
    graph = _for_method(G, weight, method, ("dijkstra", "bellman-ford"))
    if source is None:
        return _lengths(G.trees(graph)) if target is None else G.tree(graph.reversed(), target).lengths()
    lengths = G.tree(graph, source).lengths()
    if target is None:
        return lengths
    if weight is None:
        G.find([target], role="Target")
    if target not in lengths:
        raise nx.NetworkXNoPath(f"Node {target} not reachable from {source}")
    return lengths[target]


def average_shortest_path_length(G: Network, weight: Weight = None, method: str | None = None) -> float:
    methods = (None, "unweighted", "dijkstra", "bellman-ford", "floyd-warshall", "floyd-warshall-numpy")
    graph, count = _for_method(G, weight, method, methods), len(G)
    if count == 0:
        raise nx.NetworkXPointlessConcept(
            "the null graph has no paths, thus there is no average shortest path length"
        )
    if any((G.search(np.array([0]), reverse=way).levels < 0).any() for way in {False, G.is_directed()}):
        raise nx.NetworkXError(f"Graph is not {'strongly ' if G.is_directed() else ''}connected.")
    total = sum(float(tree.distances.sum(dtype=np.float64)) for _, tree in G.trees(graph))
    if total == math.inf:
        raise NotImplementedError("NetworkX leaves out the pairs that only hidden edges join")
    return total / (count * (count - 1)) if count > 1 else 0


def johnson(G: Network, weight: Weight = "weight") -> dict[Hashable, Routes]:
    return dict(all_pairs_bellman_ford_path(G, weight))


def floyd_warshall_numpy(
    G: Network, nodelist: list[Hashable] | None = None, weight: Weight = "weight"
) -> Array:
    if nodelist is not None and not len(nodelist) == len(G) == len(set(nodelist)):
        raise nx.NetworkXError("nodelist must contain every node in G with no repeats.")
    order = None if nodelist is None else G.find(nodelist, nx.NetworkXError)
    return solve(G.weighted(weight), order, order).distances


def floyd_warshall(G: Network, weight: Weight = "weight") -> dict[Hashable, Lengths]:
    unreached = dict.fromkeys(G, math.inf)
    return {source: unreached | lengths for source, lengths in all_pairs_bellman_ford_path_length(G, weight)}


def has_path(G: Network, source: Hashable, target: Hashable) -> bool:
    start, end = G.find([source, target])
    return bool(G.search(np.array([start])).levels[end] >= 0)


def _levels(G: Network, source: Hashable, limit: Cutoff = None, reverse: bool = False) -> Array:
    return G.search(G.find([source], nx.NetworkXError), limit, reverse).levels


def descendants(G: Network, source: Hashable) -> set[Hashable]:
    return set(G.ids[_levels(G, source) > 0])


def ancestors(G: Network, source: Hashable) -> set[Hashable]:
    return set(G.ids[_levels(G, source, reverse=True) > 0])


def descendants_at_distance(G: Network, source: Hashable, distance: int) -> set[Hashable]:
    levels = _levels(G, source, distance)
    return set(G.ids[(levels == distance) & (levels >= 0)])


def bfs_layers(G: Network, sources: Native) -> Iterator[list[Hashable]]:
    vertices = G.find([sources] if sources in G.original else sources, nx.NetworkXError)
    if len(vertices) > 0:
        levels = G.search(vertices).levels
        order = np.argsort(levels, kind="stable")
        _, *layers = np.split(G.ids[order], np.searchsorted(levels[order], range(levels.max() + 1)))
        yield from (layer.tolist() for layer in layers)


def pagerank(
    G: Network,
    alpha: float = 0.85,
    personalization: Chances = None,
    max_iter: int = 100,
    tol: float = 1e-6,
    nstart: Chances = None,
    weight: Weight = "weight",
    dangling: Chances = None,
) -> dict[Hashable, float]:
    if len(G) == 0:
        return {}
    graph = G.weighted(None if callable(weight) else weight, adds=True)
    if not 0 <= alpha < 1 or (graph.weights is not None and not (graph.weights >= 0).all()):
        raise NotImplementedError("warpfit needs 0 <= alpha < 1, and no negative weight")
    if max_iter < 1:
        raise nx.PowerIterationFailedConvergence(max_iter)
    jumps, exits = (
        None if each is None else [each.get(n, 0) for n in G] for each in (personalization, dangling)
    )
    if jumps is not None and sum(jumps) == 0:
        raise ZeroDivisionError("personalization adds up to 0")
    try:
        ranks = _iterate.pagerank(
            replace(graph, directed=True),
            damping=alpha,
            personalization=jumps,
            dangling=exits,
            tolerance=tol * len(G),
            maxiter=max_iter,
        )
    except ConvergenceError as error:
        raise nx.PowerIterationFailedConvergence(max_iter) from error
    return dict(zip(G, ranks.array.tolist(), strict=True))
