"""mypy checks the package against the core's stub, and this checks the stub against the core."""

import ast
import enum
from pathlib import Path

import pytest

from warpfit import _core

STUB = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text())


def declared(node):
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return node.name
    target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", None)
    return target and target.id


def members(node):
    """By name, with those of a class's private bases."""
    found = {declared(each): each for each in node.body if declared(each)}
    for base in getattr(node, "bases", []):
        if isinstance(base, ast.Name) and base.id.startswith("_"):
            found |= members(members(STUB)[base.id])
    return found


def public(names):
    return {name for name in names if not name.startswith("_")}


def parameter_count(function):
    signature = function.__nb_signature__[0][0]
    parameters = signature[signature.index("(") + 1 : signature.rindex(") ->")]
    return parameters.startswith("self") + parameters.count(": ")


CLASSES = [name for name, node in members(STUB).items() if isinstance(node, ast.ClassDef) and name[0] != "_"]


@pytest.mark.parametrize("name", ["", *CLASSES])
def test_names_and_parameters_are_the_cores(name):
    stub, real = (members(members(STUB)[name]), getattr(_core, name)) if name else (members(STUB), _core)
    assert public(stub) == public(real.__members__ if isinstance(real, enum.EnumType) else vars(real))
    for member, node in stub.items():
        if isinstance(node, ast.FunctionDef):
            assert len(node.args.posonlyargs + node.args.args) == parameter_count(getattr(real, member)), (
                member
            )
