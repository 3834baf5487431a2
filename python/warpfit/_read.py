"""Files of matrices and graphs. The core parses, and Python decompresses."""

import importlib
import io
import os
import sys
import warnings
from collections.abc import Hashable, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, Literal, TypeAlias

import numpy as np

import warpfit._core as _core
from warpfit._errors import InputError, choose
from warpfit._graph import Graph
from warpfit._places import Native
from warpfit._sparse import SparseMatrix

File: TypeAlias = str | os.PathLike[str]
Option: TypeAlias = Any
Content: TypeAlias = Any
"""A sparse matrix or a `Graph`: only the file tells which."""

# The module that decompresses a file, by its first bytes.
DECOMPRESSORS = {
    b"\x1f\x8b": "gzip",
    b"\xfd7zXZ\x00": "lzma",
    b"\x28\xb5\x2f\xfd": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
    **{b"BZh%d1AY&SY" % level: "bz2" for level in range(1, 10)},
}


def is_main_matrix(member: PurePosixPath) -> bool:
    return member.stem == member.parent.name and member.suffix in (".mtx", ".rb")


def extract(data: bytes) -> tuple[bytes, str]:
    """The only file, or the matrix of a SuiteSparse archive. Nothing is written to disk."""
    import tarfile

    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        files = [
            file for file in archive if file.isfile() and not PurePosixPath(file.name).name.startswith(".")
        ]
        chosen = [file for file in files if is_main_matrix(PurePosixPath(file.name))] or files
        if len(chosen) != 1 or (content := archive.extractfile(chosen[0])) is None:
            raise tarfile.TarError(f"it holds {len(files)} files; extract the one to read")
        return content.read(), chosen[0].name


def load(file: File) -> tuple[bytes, str]:
    data, name = Path(file).read_bytes(), os.fsencode(file).decode(errors="replace")
    try:
        for magic, module in DECOMPRESSORS.items():
            if data.startswith(magic):
                data = importlib.import_module(module).decompress(data)
        if data[257:262] == b"ustar" and data[511:512] == b"\0":
            data, member = extract(data)
            name += f" ({member})"
    except MemoryError:
        raise
    except Exception as error:  # Each module has exceptions of its own.
        raise InputError(f"{name}: the file cannot be unpacked: {error}") from error
    return data, name


def parse_matrix(data: bytes, name: str) -> SparseMatrix:
    import scipy.sparse

    shape, rows, columns, parts, is_complex = _core.read_matrix(data, name)
    if max(shape) < 2**31:
        rows, columns = rows.view(np.int32), columns.view(np.int32)
    return scipy.sparse.coo_array(
        (parts.view(np.complex128) if is_complex else parts, (rows, columns)), shape
    )


def to_ids(found: Native) -> Sequence[Hashable]:
    if isinstance(found, list):
        return [name.decode(errors="surrogateescape") for name in found]
    if len(found) > 0 and int(found[-1] - found[0]) == len(found) - 1:
        return range(int(found[0]), int(found[-1]) + 1)
    return found.tolist()


def parse_graph(data: bytes, name: str, options: Native) -> Graph:
    found = _core.read_graph(data, name, options)
    for note in found["notes"]:
        warnings.warn(f"{name}: {note.decode(errors='replace')}", stacklevel=3)
    return Graph(
        to_ids(found["ids"]),
        found["from"],
        found["to"],
        found["weights"],
        found["directed"],
        found["terminals"],
        columns=found["columns"].decode(errors="replace"),
    )


def graph_options(
    start: str | int = "",
    end: str | int = "",
    weight: str | int | None = "auto",
    undirected: bool = False,
    header: bool | None = None,
    format: str = "auto",
    zero: str = "refuse",
) -> Native:
    return _core.GraphOptions(
        choose("format", format, _core.GraphFormat.__members__),
        undirected,
        weight is not None,
        str(start),
        str(end),
        "" if weight in (None, "auto") else str(weight),
        header,
        choose("zero", zero, _core.Zero.__members__),
    )


def read_graph(
    file: File,
    *,
    start: str | int = "",
    end: str | int = "",
    weight: str | int | None = "auto",
    undirected: bool = False,
    header: bool | None = None,
    format: Literal["auto", "edges", "dimacs", "metis", "matrix", "tntp"] = "auto",
    zero: Literal["refuse", "edge", "no-edge"] = "refuse",
) -> Graph:
    """Reads an edge list, or a DIMACS, METIS, TNTP, matrix or .npy file, and keeps its ids.

    Args:
        start, end: The columns of an edge's ends, by name or by number from 1. By default the header tells.
        weight: The column of weights. "auto" is the one that the file implies, and None is no weights.
        undirected: Follow each edge both ways, whatever the format says.
        header: Whether an edge list has one. By default the content tells.
        zero: What a zero means in a dense matrix.
    """
    return parse_graph(*load(file), graph_options(start, end, weight, undirected, header, format, zero))


def read(file: File, **options: Option) -> Content:
    """Reads a Matrix Market, Harwell-Boeing or Rutherford-Boeing file as a SciPy `coo_array`.

    Any other file, or any with the options of `read_graph`, is read as a `Graph`. It may be compressed with
    gzip, bzip2, xz or zstd, and in a tar archive.
    """
    if options:
        return read_graph(file, **options)
    data, name = load(file)
    return parse_matrix(data, name) if _core.is_matrix(data) else parse_graph(data, name, graph_options())
