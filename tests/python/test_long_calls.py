"""The jobs here would take long if they were not stopped."""

import io
import signal
import sys
import threading

import numpy as np
import pytest
import scipy.sparse

import warpfit
from warpfit import _progress


class Terminal(io.StringIO):
    """Presses Ctrl-C at the first line of progress with these words."""

    def __init__(self, words):
        super().__init__()
        self.words = words

    def isatty(self):
        return True

    def flush(self):
        if self.words and self.words in self.getvalue():
            self.words = None
            signal.raise_signal(signal.SIGINT)


def slow_system(rows=400_000):
    return scipy.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(rows, rows)), np.ones(rows)


def iterate(device, rng):
    warpfit.cg(*slow_system(), device=device)


def trace(device, rng):
    warpfit.csgraph.shortest_path(abs(slow_system(20_000)[0]), return_predecessors=True, device=device)


def close(device, rng):
    random, side = (rng, 5000) if device == "cpu" else (pytest.importorskip("cupy").random, 17_000)
    warpfit.csgraph.floyd_warshall(random.uniform(1, 1.5, (side, side)), device=device)


def remove_negative_weights(device, rng):
    """A grid whose edges lead to earlier vertices, so it has no cycle, and potentials fall many times."""
    graph = scipy.sparse.diags_array(
        [-rng.random(10**6 - step) for step in (1, 1000)], offsets=[-1, -1000], shape=(10**6, 10**6)
    )
    warpfit.csgraph.johnson(graph, indices=10**6 - 1, device=device)


@pytest.mark.parametrize(
    ("job", "words"),
    [
        (iterate, "iterations"),
        (trace, "of 20,000 sources"),
        (close, ",000 pivots"),
        (remove_negative_weights, "negative weights"),
    ],
)
def test_a_long_call_shows_progress_and_stops_on_ctrl_c(job, words, monkeypatch, device, rng, roads):
    monkeypatch.setattr(_progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", Terminal(words))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        job(device, rng)
    signal.signal(signal.SIGINT, previous)
    assert sys.stderr.getvalue().endswith(_progress.ERASE)
    assert warpfit.apsp(roads, device=device)[0, 0] == 0


def test_other_threads_run_during_a_long_call(monkeypatch):
    """With no forced switches, the other thread can run only if the core lets go of the GIL."""
    under_way, answers, interval = threading.Event(), [], sys.getswitchinterval()

    def report(*_):
        under_way.set()
        if answers:
            raise InterruptedError

    monkeypatch.setattr(_progress.Progress, "__call__", report)
    other = threading.Thread(target=lambda: answers.append(under_way.wait(60)))
    other.start()
    sys.setswitchinterval(100)
    try:
        with pytest.raises(InterruptedError):
            warpfit.cg(*slow_system(), device="cpu")
    finally:
        sys.setswitchinterval(interval)
    other.join()
