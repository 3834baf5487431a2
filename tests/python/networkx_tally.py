"""A pytest plug-in that counts the calls which the backend answers. With fallback on, an empty one passes."""

import collections
import functools
import json
import os
from pathlib import Path

import networkx as nx

from warpfit import _networkx

FUNCTIONS = [name for name in vars(_networkx) if hasattr(getattr(nx, name, None), "orig_func")]
answered = collections.Counter()


def counted(function):
    @functools.wraps(function)
    def call(*arguments, **options):
        result = function(*arguments, **options)
        answered[function.__name__] += 1
        return result

    return call


def pytest_configure():
    for name in FUNCTIONS:
        setattr(_networkx, name, counted(getattr(_networkx, name)))


def pytest_unconfigure():
    Path(os.environ["TALLY"]).write_text(json.dumps({name: answered[name] for name in FUNCTIONS}))
