"""A user's kernel and its launch, as the core takes them."""

import contextlib
import numbers
import operator
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

import warpfit._core as _core
from warpfit._errors import InputError
from warpfit._places import Array, Native, place_of

Kernel: TypeAlias = Any
"""CUDA source or PTX, as text or the path of a file, or a `cupy.RawKernel`."""

Extents: TypeAlias = int | Sequence[int]

FOLDER_PREFIX = "warpfit-source-"


class LaunchOptions(TypedDict, total=False):
    """What a launch may need beyond its size and block. Expressions are as for the command."""

    args: Mapping[str, Any]  # By name: a number, an array, or text such as "f32[n * n]" for random values.
    kernel: str  # Its name, if the source has several.
    grid: str  # Up to three expressions with commas. By default size / block, rounded up.
    shared: int | str  # The bytes of dynamic shared memory.
    macros: Sequence[str]  # Those that follow the block, as "TILE=block.x".
    defines: Sequence[str]  # "NAME" or "NAME=VALUE".
    include_folders: Sequence[str | os.PathLike[str]]


def without_folder(text: str) -> str:
    """Source that came as text lay in a folder that is gone, so only its file's name is of use."""
    return re.sub(re.escape(os.path.join(tempfile.gettempdir(), FOLDER_PREFIX)) + r"\w+/", "", text)


def three(name: str, extents: Extents) -> list[int]:
    each = [operator.index(extent) for extent in (extents if isinstance(extents, Sequence) else [extents])]
    if not 1 <= len(each) <= 3 or min(each) < 1:
        raise InputError(f"{name} is {extents}, but must be one to three positive numbers")
    return each + [1] * (3 - len(each))


def encode(name: str, value: Array) -> tuple[str, bytes | None]:
    """A value as text, or an array as the type of its elements and its bytes."""
    if isinstance(value, str):
        return value, None
    if isinstance(value, numbers.Real):
        return repr(int(value) if isinstance(value, numbers.Integral) else float(value)), None
    array = place_of(value).to_numpy(value)
    kind, bits = array.dtype.kind, 8 * array.dtype.itemsize
    if kind not in "biufc" or not array.dtype.isnative:
        raise InputError(f"argument {name} holds {array.dtype}, not numbers in this machine's byte order")
    return {"b": "u8", "c": f"f{bits // 2}"}.get(kind, f"{kind}{bits}"), array.tobytes()


def source_of(kernel: Kernel, launch: Native) -> Kernel:
    """A RawKernel gives its text, and adds its name and its compiler's options to the launch."""
    if not ((cupy := sys.modules.get("cupy")) and isinstance(kernel, cupy.RawKernel)):
        return kernel
    if not kernel.code:
        raise InputError("this kernel of a RawModule has no source; give the module's code and kernel=NAME")
    launch.kernel = kernel.name
    launch.defines += [option[2:].strip() for option in kernel.options if option.startswith("-D")]
    launch.include_folders += [option[2:].strip() for option in kernel.options if option.startswith("-I")]
    if "cupy/" in kernel.code:
        launch.include_folders += [Path(str(cupy.__file__)).parent / "_core" / "include"]
    return kernel.code


@contextlib.contextmanager
def launch_of(kernel: Kernel, size: Extents, block: Extents, options: LaunchOptions) -> Iterator[Native]:
    if unknown := sorted(set(options) - set(LaunchOptions.__annotations__)):
        raise TypeError(f"{unknown[0]!r} is none of the options {', '.join(LaunchOptions.__annotations__)}")
    launch, arguments = _core.KernelLaunch(), options.get("args", {})
    if not isinstance(arguments, Mapping):
        raise TypeError("args must map each parameter's name to its value")
    for name, value in arguments.items():
        launch.add_argument(name, *encode(name, value))
    launch.size, launch.block = three("size", size), three("block", block)
    launch.kernel, launch.grid = options.get("kernel", ""), options.get("grid", "")
    launch.shared = str(options.get("shared", ""))
    launch.macros, launch.defines = options.get("macros", []), options.get("defines", [])
    launch.include_folders = options.get("include_folders", [])
    source = source_of(kernel, launch)
    with tempfile.TemporaryDirectory(prefix=FOLDER_PREFIX) as folder:
        if isinstance(source, str) and "{" in source:
            launch.file = Path(folder, "kernel.ptx" if ".entry " in source else "kernel.cu")
            launch.file.write_text(source, encoding="utf-8")
        else:
            launch.file = source
        try:
            yield launch
        except InputError as error:
            raise InputError(without_folder(str(error))) from None
