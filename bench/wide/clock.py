"""Times one job, with the memory that it adds."""

import ctypes
import gc
import math
import os
import pickle
import re
import resource
import signal
import subprocess
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from inputs import Array

# A job is repeated while it has taken less than this, and its best run counts. CUDA takes longer to start, so
# a job that starts it is judged by that run.
REPEAT_SECONDS = 0.08
MOST_RUNS = 5


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    answer: Array


def cpu_seconds() -> float:
    """`time.process_time` counts only whole ticks while a timer is set."""
    return sum(resource.getrusage(resource.RUSAGE_SELF)[:2])


def status_megabytes(field: str) -> float:
    found = re.search(field + r":\s*(\d+)", Path("/proc/self/status").read_text())
    return int(found[1]) * 1024e-6 if found else math.nan


@dataclass(frozen=True)
class Clock:
    program: Path  # bench_wide.
    cpu_time: bool
    warm: bool  # CUDA has started, and jobs run in this process.

    def here(self, job: Callable[[], Any]) -> Timing:
        clock = cpu_seconds if self.cpu_time else time.perf_counter
        ctypes.CDLL(None).malloc_trim(0)  # Or the job would reuse freed pages unseen.
        if os.access("/proc/self/clear_refs", os.W_OK):
            Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        before, times, answer = status_megabytes("VmRSS"), list[float](), None
        if self.warm:
            job()
        while len(times) < MOST_RUNS and sum(times) < REPEAT_SECONDS:
            answer, start = None, clock()
            answer = job()
            times.append(clock() - start)
        added = status_megabytes("VmHWM") - before
        return Timing(min(times), added, np.asarray(answer() if callable(answer) else answer))

    def python(self, job: Callable[[], Any], patience: float = 0) -> Timing | None:
        """In a process of its own, which has the imports and the input. None if it outlasts `patience`."""
        if self.warm:
            return self.here(job)
        gc.freeze()  # Or a collection in the child would copy the pages of every object.
        reading, writing = os.pipe()
        if (child := os.fork()) == 0:
            try:
                signal.setitimer(signal.ITIMER_PROF if self.cpu_time else signal.ITIMER_REAL, patience)
                with os.fdopen(writing, "wb") as pipe:
                    pickle.dump(self.here(job), pipe)
                os._exit(0)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
        os.close(writing)
        with os.fdopen(reading, "rb") as results:
            sent = results.read()
        ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if -ending in (signal.SIGPROF, signal.SIGALRM):
            return None
        if ending != 0:
            raise RuntimeError(f"a job ended with status {ending}")
        timing: Timing = pickle.loads(sent)
        return timing

    def native(self, words: list[str], answer: Callable[[], Array]) -> Timing:
        rule = [str(each) for each in (REPEAT_SECONDS, MOST_RUNS, int(self.cpu_time), int(self.warm))]
        ended = subprocess.run([self.program, *rule, *words], capture_output=True, text=True)
        if ended.returncode != 0:
            raise RuntimeError(ended.stderr)
        seconds, megabytes = map(float, ended.stdout.split()[-2:])
        return Timing(seconds, megabytes, answer())
