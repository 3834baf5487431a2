"""Runs clang-tidy on C++ and CUDA files, with the build's macros and include paths.

The build's other flags are for g++ and nvcc, and clang does not know them all. A source that is compiled for
both back ends is analysed for both. A header is analysed within the sources that include it.
"""

import argparse
import functools
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

HEADERS = (".hpp", ".cuh")
# g++ looks in its environment's include/ by itself.
COMMON_FLAGS = ("-std=c++20", "-fopenmp", "-isystem", f"{sys.prefix}/include")
CUDA_FLAGS = (
    *("-x", "cuda", "--cuda-host-only", "-nocudalib", "-Wno-unknown-cuda-version"),
    *("-include", str(Path(__file__).with_name("clang_cuda.h"))),
)


@dataclass(frozen=True)
class Unit:
    source: Path
    flags: tuple[str, ...]
    is_cuda: bool


def read_units(build: Path) -> Iterator[Unit]:
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        words = shlex.split(entry["command"])
        flags = [word for word in words if word.startswith("-D")]
        # Findings are filtered by their file's name, which must therefore have one spelling.
        flags += [f"-I{Path(word[2:]).resolve()}" for word in words if word.startswith("-I")]
        flags += [option + folder for option, folder in pairwise(words) if option == "-isystem"]
        is_cuda = source.suffix == ".cu"
        if is_cuda:
            toolkit = Path(words[0]).resolve().parents[1]
            flags += [*CUDA_FLAGS, f"--cuda-path={toolkit}", f"-isystem{toolkit}/include/cccl"]
        if source.name.endswith(".cpp.cu"):  # One line that includes the real source.
            source = Path(quoted_includes(source)[0]).resolve()
        yield Unit(source, tuple(flags), is_cuda)


def like_its_neighbour(source: Path, built: list[Unit]) -> Unit:
    """For a source that this build leaves out, such as an example."""
    public = f"-I{Path('include').resolve()}"
    alike = (unit for unit in built if unit.is_cuda == (source.suffix == ".cu") and public in unit.flags)
    return replace(max(alike, key=lambda unit: len(os.path.commonpath([unit.source, source]))), source=source)


@functools.cache
def quoted_includes(file: Path) -> list[str]:
    return re.findall(r'^#include "(.+?)"', file.read_text(), re.MULTILINE)


def own_headers(unit: Unit) -> set[Path]:
    folders = [Path(flag[2:]) for flag in unit.flags if flag.startswith("-I")]
    found: set[Path] = set()
    unread = [unit.source]
    while unread:
        file = unread.pop()
        paths = (folder / name for name in quoted_includes(file) for folder in (file.parent, *folders))
        new = {path.resolve() for path in paths if path.is_file()} - found
        found |= new
        unread += new
    return found


def choose_units(files: set[Path], built: list[Unit]) -> list[Unit]:
    """The sources among the files, and enough other sources to include each header among them."""
    headers = {file for file in files if file.suffix in HEADERS}
    chosen = [unit for unit in built if unit.source in files]
    left_out = sorted(files - headers - {unit.source for unit in built})
    if any(unit.is_cuda for unit in built):
        chosen += [like_its_neighbour(source, built) for source in left_out]
    elif left_out:
        print("The build has no CUDA. Not analysed:", *map(os.path.relpath, left_out))
    headers = headers.difference(*map(own_headers, chosen))
    for unit in built:
        if included := headers & own_headers(unit):
            headers -= included
            chosen.append(unit)
    return chosen


def analyse(unit: Unit, files: set[Path]) -> list[str]:
    """The findings, each with its notes."""
    only = json.dumps([{"name": str(file)} for file in files])
    command = ["clang-tidy", "--quiet", f"--line-filter={only}", str(unit.source), "--"]
    done = subprocess.run([*command, *COMMON_FLAGS, *unit.flags], capture_output=True, text=True)
    if done.returncode == 0:
        return []
    return re.split(r"(?m)^(?=\S+ error: )", done.stdout or f"{unit.source}: {done.stderr}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a configured build folder")
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    files = {file.resolve() for file in arguments.files}
    units = choose_units(files, list(read_units(arguments.build)))
    jobs = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or len(os.sched_getaffinity(0)))
    seen: set[str] = set()  # A header's finding comes from every source that includes it.
    with ThreadPoolExecutor(jobs) as pool:
        for findings in pool.map(lambda unit: analyse(unit, files), units):
            for finding in filter(None, findings):
                if (headline := finding.partition("\n")[0]) not in seen:
                    seen.add(headline)
                    print(finding, end="", flush=True)
    return 1 if seen else 0


if __name__ == "__main__":
    sys.exit(main())
