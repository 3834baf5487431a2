"""What the training scripts share: LightGBM's settings, and its trees as text for src/model/trees.hpp."""

from collections.abc import Iterator
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Rows = NDArray[np.intp]

SETTINGS = {"learning_rate": 0.06, "feature_fraction": 0.5, "verbose": -1, "seed": 1, "deterministic": True,
            "num_threads": 1, "force_col_wise": True, "max_bin": 63, "use_missing": False}  # fmt: skip


def preorder(node: dict[str, Any]) -> Iterator[str]:
    if "leaf_value" in node:
        yield f"{node['leaf_value']:.4f}"
    else:
        yield f"{node['split_feature']}<{node['threshold']:.6g}"
        yield from preorder(node["left_child"])
        yield from preorder(node["right_child"])


def literals(booster: lightgbm.Booster, names: list[str], constant: float = 0) -> str:
    """As C++ string literals, a tree to a line. A constant is one more tree."""
    lines = [" ".join(names)]
    lines += [" ".join(preorder(tree["tree_structure"])) for tree in booster.dump_model()["tree_info"]]
    lines += [f"{constant:.4f}"] if constant else []
    return "".join(f'"{line}\\n"\n' for line in lines)
