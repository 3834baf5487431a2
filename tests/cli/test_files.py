"""Compression, archives and vectors as other programs write them, and results that are whole or absent."""

import bz2
import gzip
import io
import lzma
import os
import resource
import tarfile
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal


def zstd_frame(data):
    """A frame of one raw block, by RFC 8878."""
    return b"\x28\xb5\x2f\xfd\x00\x38" + (len(data) << 3 | 1).to_bytes(3, "little") + data


PACKERS = {"gzip": gzip.compress, "bzip2": bz2.compress, "xz": lzma.compress, "zstd": zstd_frame}


def write(name, data):
    Path(name).write_bytes(data)
    return name


def tar_gz(members):
    with tarfile.open("a.tar.gz", "w:gz") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return "a.tar.gz"


@pytest.fixture
def text(warpfit):
    return Path("a.mtx").read_bytes()


@pytest.mark.parametrize("name", PACKERS)
def test_compression_is_told_by_content_and_streams_may_be_joined(warpfit, text, name):
    pack = PACKERS[name]
    assert warpfit.summary(write("packed", pack(text)))["matrix"]["format"].endswith(name)
    assert_array_equal(warpfit.product("-", input=pack(text[:60]) + pack(text[60:])), [3, 0, 7])


@pytest.mark.parametrize("name", PACKERS)
def test_a_download_cut_short_is_refused(warpfit, text, name):
    assert "cut: the packed data is damaged" in warpfit.refusal(write("cut", PACKERS[name](text)[:-1]))


def test_gzips_checksum_is_verified(warpfit, text):
    altered = gzip.compress(text, compresslevel=0).replace(b"3 3 4\n1 1 1", b"3 3 4\n1 1 9")
    assert "incorrect data check" in warpfit.refusal(write("a.gz", altered))


def test_a_large_file_unpacks_and_parses_in_pieces(warpfit):
    matrix = scipy.sparse.random_array((2000, 1000), density=0.06, rng=1)
    scipy.io.mmwrite("large.mtx", matrix)
    packed = gzip.compress(Path("large.mtx").read_bytes(), compresslevel=1)
    y = warpfit.product("-", input=packed, env={**os.environ, "OMP_NUM_THREADS": "5"})
    assert_allclose(y, matrix.sum(axis=1))


def test_reads_scipys_harwell_boeing(warpfit):
    matrix = scipy.sparse.random_array((300, 300), density=0.1, format="csc", rng=1)
    matrix.data -= 0.5
    scipy.io.hb_write("a.rua", matrix)
    assert_allclose(warpfit.product("a.rua"), matrix.sum(axis=1), atol=1e-12)


@pytest.mark.parametrize("names", [["a/a_b.mtx", "a/a.mtx"], ["._any.mtx", "any.mtx"]])
def test_an_archive_gives_its_main_matrix_or_its_only_file(warpfit, text, names):
    assert_array_equal(warpfit.product(tar_gz({names[0]: b"other", names[1]: text})), [3, 0, 7])


@pytest.mark.parametrize("kind", [tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_a_member_is_found_after_any_kind_of_header_and_must_be_whole(warpfit, text, kind):
    with tarfile.open("a.tar", "w", format=kind) as archive:
        archive.add("x.txt", "a/a_x.txt")
        archive.add("a.mtx", "long" * 30 + "/a/a.mtx")
    assert_array_equal(warpfit.product("a.tar"), [3, 0, 7])
    whole = Path("a.tar").read_bytes()
    assert "cut short" in warpfit.refusal(write("cut.tar", whole[: whole.index(text) + len(text) - 1]))


def test_errors_in_an_archive_name_the_member(warpfit, text):
    assert "holds 2 files" in warpfit.refusal(tar_gz({"b.mtx": text, "c.mtx": text}))
    assert "a.tar.gz(a/a.mtx):5: the file ends" in warpfit.refusal(tar_gz({"a/a.mtx": text[:-6]}))


def test_a_missing_or_empty_input_is_named(warpfit):
    assert warpfit.refusal("absent.mtx") == "warpfit: absent.mtx: No such file or directory\n"
    assert warpfit.refusal(".") == "warpfit: .: Is a directory\n"
    assert warpfit.refusal(write("empty", b"")) == "warpfit: empty:1: the file holds no matrix\n"


@pytest.mark.parametrize("dtype", ["<f8", ">f8", "f4", "c16", ">c8", "i8", ">i2", "u1"])
@pytest.mark.parametrize("shape", [(3,), (3, 1), (1, 3)])
def test_reads_numpys_vectors(warpfit, dtype, shape):
    np.save("x.npy", np.array([1, 10, 100], dtype).reshape(shape))
    assert_array_equal(warpfit.product("a.mtx", "--x", "x.npy"), [21, 0, 430])


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (np.ones(4), "the vector has length 4, but the matrix needs length 3"),
        (np.ones((3, 3)), "shape '3, 3' is not a vector's"),
        (np.array(list("abc")), "dtype '<U1' is not supported"),
        (np.zeros(3, dtype=[("a", "f8")]), "the header has no descr of a plain array"),
    ],
)
def test_other_arrays_are_refused(warpfit, x, cause):
    np.save("x.npy", x)
    assert warpfit.refusal("a.mtx", "--x", "x.npy").startswith(f"warpfit: x.npy: {cause}")


@pytest.mark.parametrize(
    ("name", "read"),
    [("y.npy", np.load), ("y.csv", np.loadtxt), ("y.txt", np.loadtxt), ("y.mtx", scipy.io.mmread)],
)
def test_the_extension_picks_the_format(warpfit, name, read):
    warpfit.run("spmv", "a.mtx", "--x", "x.txt", "-o", name)
    assert_array_equal(read(name).ravel(), [21, 0, 430])


def test_a_failure_leaves_the_old_result_and_nothing_else(warpfit):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))

    write("y.npy", b"old")
    before = sorted(os.listdir())
    assert "length" in warpfit.refusal("a.mtx", "--x", "-", "-o", "y.npy", input=b"1 2")
    assert "cannot write y.npy" in warpfit.refusal("a.mtx", "-o", "y.npy", preexec_fn=limit_file_size)
    assert (sorted(os.listdir()), Path("y.npy").read_bytes()) == (before, b"old")


def test_an_output_that_cannot_be_written_is_found_before_reading(warpfit):
    assert "cannot write absent/y.npy" in warpfit.refusal("absent.mtx", "-o", "absent/y.npy")


def test_a_full_standard_output_is_an_error(warpfit):
    with open("/dev/full", "wb") as full:
        assert "cannot write standard output" in warpfit.refusal("a.mtx", "-o", "-", stdout=full)


def test_a_result_keeps_the_link_and_the_mode_of_the_file_it_replaces(warpfit):
    target = Path("target")
    target.touch(mode=0o600)
    Path("y.txt").symlink_to(target)
    warpfit.run("spmv", "a.mtx", "-o", "y.txt")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("3\n0\n7\n", 0o600)
