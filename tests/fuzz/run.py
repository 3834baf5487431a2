"""Builds the readers with libFuzzer, AddressSanitizer and UndefinedBehaviorSanitizer, and fuzzes each."""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seeds import seeds

HERE = Path(__file__).resolve().parent
# Running a finding again without these tells where its memory was allocated.
FOR_SPEED = "malloc_context_size=0:quarantine_size_mb=8:detect_leaks=0:max_uar_stack_size_log=16"


def build(folder: Path) -> None:
    settings = ["-DCMAKE_CXX_COMPILER=clang++-22", f"-DCMAKE_PREFIX_PATH={sys.prefix}"]
    subprocess.run(["cmake", "-S", HERE, "-B", folder, "-G", "Ninja", *settings], check=True)
    subprocess.run(["cmake", "--build", folder], check=True)


def fuzz(folder: Path, target: str, seconds: int) -> bool:
    """Whether nothing was found. The corpus is kept, so a later run goes on from this one."""
    corpus = folder / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()[target]):
        (corpus / f"seed-{number}").write_bytes(seed)
    limits = [f"-max_total_time={seconds}", "-timeout=10", "-malloc_limit_mb=512", "-max_len=3072"]
    done = subprocess.run(
        [folder / "fuzz", corpus, *limits, f"-artifact_prefix={folder}/{target}-"],
        env={**os.environ, "WARPFIT_FUZZ": target, "OMP_NUM_THREADS": "1", "ASAN_OPTIONS": FOR_SPEED},
        stderr=subprocess.PIPE,
        errors="replace",
    )
    progress = list(re.finditer(r"(?m)^#(\d+)\s.* cov: (\d+).*", done.stderr))
    finding = done.stderr[progress[-1].end() if progress else 0 :] if done.returncode else ""
    runs, edges = progress[-1].groups() if progress else (0, 0)
    print(f"{target}: {runs} runs, {edges} edges covered{finding}\n", end="", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(seeds())}; all unless given")
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--folder", type=Path, default=HERE.parent.parent / "build/fuzz")
    parser.add_argument("--no-build", action="store_true", help="the folder already holds the program")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    if not arguments.no_build:
        build(folder)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        passed = list(
            pool.map(lambda target: fuzz(folder, target, arguments.seconds), arguments.targets or seeds())
        )
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
