"""The inputs that each target starts from. The first bytes of some choose options: see files.cpp."""

import bz2
import gzip
import io
import lzma
import tarfile

import numpy as np


def npy(array: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def tar(members: dict[str, bytes], kind: int) -> bytes:
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", format=kind) as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return file.getvalue().rstrip(b"\0").ljust(3072, b"\0")


def market(kind: str, body: str) -> bytes:
    return f"%%MatrixMarket {kind}\n% a comment\n{body}\n".encode()


def boeing(kind: str, sizes: list[int], value_format: str, cards: list[str]) -> bytes:
    def numbers(values: list[int]) -> str:
        return "".join(f"{value:14}" for value in values)

    counts = numbers([len(cards), 1, 1, len(cards) - 2])
    formats = f"{'(5I3)':16}{'(5I3)':16}{value_format:20}"
    return "\n".join([f"{'title':72}key", counts, f"{kind:14}{numbers(sizes)}", formats, *cards, ""]).encode()


MATRICES = [
    market("matrix coordinate real general", "3 3 3\n1 1 1.5\n2 1 -2e-3\n3 3 12345678.123456789"),
    market("matrix coordinate complex hermitian", "2 2 2\r\n1 1 1 0\r\n2 1 3 4"),
    market("matrix coordinate pattern symmetric", "3 3 2\n2 1\n3 3"),
    market("matrix coordinate real general", '2;2;2\n"1";"1";"1,5"\n2;2;inf'),
    market("matrix array integer skew-symmetric", "3 3\n1\n2\n3"),
    market("matrix array real general", "3 1\n1\n2\n3"),
    market("vector coordinate real general", "3 1\n2 5"),
    boeing("RUA", [2, 2, 3, 0], "(1P,3D10.2)", ["  1  3  4", "  1  2  2", "  1.00D+00 -2.50D+00  3.00+001"]),
    boeing("csa", [2, 2, 1, 0], "(2F6.1)", ["  1  2  2", "  2", "   1.5  -2.5"]),
    boeing("PSA", [2, 2, 2, 0], "", ["  1  2  3", "  2  2"]),
    boeing("rse", [3, 1, 2, 3], "(3F6.1)", ["  1  3", "  1  3", "   1.0   2.0   3.0"]),
]
VECTORS = [
    *(npy(np.arange(3).astype(dtype)) for dtype in ("<f8", ">i2", "c8", "?")),
    *(b"1\n2.5\n-3e2\n", b"[1, 2, 3]", b"x\r\n1,5\r\n2,25\r\n3\r\n", b"1+2j (3-4i) nan"),
    *(b"real,imag\n1,2\n3,4\n5,6\n", b'"","x"\n"1",1\n"2",2\n"3",3\n', *MATRICES[5:7]),
]
GRAPHS = [
    b"# Undirected graph\n# FromNodeId\tToNodeId\n0\t1\n1\t900\n900\t0\n",
    b'\xef\xbb\xbfRoads\r\n\r\nsource;target;weight\r\nOslo;"a ""b""";1,5\r\n=1;Oslo;2\r\n',
    b",u,v,key,length\n0,3500000000000,7.0,0,2.5\n1,1e+05,7,0,1e3\n",
    b"a|b|3\nb|-4|1\n",
    b"% sym weighted\n% 2 3 3\n1 2 5\n2 3 1\n",
    b"c roads\np sp 3 2\na 1 2 5\na 2 3 7\n",
    b"p max 3 1\nn 1 s\nn 3 t\na 1 3 4\n",
    b"p edge 3 1\ne 1 2\n",
    b"p tw 3 2\n1 2\n2 3\n",
    b"3 2\n2\n1 3\n2\n",
    b"% weights\n3 2 011 1\n4 2 5\n4 1 5 3 6\n4 2 6\n",
    b"<NUMBER OF ZONES> 1\n<NUMBER OF NODES> 3\n<FIRST THRU NODE> 2\n<NUMBER OF LINKS> 2\n"
    b"<END OF METADATA>\n\n~\tinit_node\tterm_node\tcapacity\tlength\t;\n"
    b"\t1\t2\t9\t1.5\t;\n\t2\t3\t9\t2\t;\n",
    npy(np.array([[0, 1], [np.inf, 0]])),
    *(MATRICES[0], MATRICES[2], MATRICES[4], MATRICES[7]),
]
KERNEL = """.version 8.0
.global .u32 h[2] = {1, 2}; .global .u64 g = generic(h)+4; .const .f32 c[2] = {0f3F800000, 1.5};
.func (.param .b32 r) f(.param .b32 a) { .reg .b32 %%x; ld.param.b32 %%x, [a]; st.param.b32 [r], %%x; ret; }
.entry k(.param .u64 p) .maxntid 64, 1, 1 {
.reg .b32 %%r<9>; .reg .b64 %%rd<9>; .reg .pred %%p<4>; .reg .f32 %%f<4>; .reg .f64 %%d<4>; .reg .b16 %%h<4>;
.shared .align 16 .b8 s[256]; .local .b32 l[4];
ld.param.u64 %%rd0, [p]; mov.u32 %%r0, %%tid.x; mad.wide.u32 %%rd1, %%r0, 4, %%rd0;
ld.global.u32 %%r1, [%%rd1]; %s
ret; }
.file 1 "k.cu"
"""
KERNEL_BODIES = [
    ".loc 1 7 1\nA: add.s32 %r2, %r2, 1; setp.lt.and.s32 %p1|%p2, %r2, 400, !%p3; @%p1 bra A;",
    "T: .branchtargets D, E; and.b32 %r2, %r0, 1; brx.idx %r2, T; D: st.local.u32 [l+4], %r1; E: bar.sync 0;",
    "{ .param .b32 x; .param .b32 y; st.param.b32 [x], %r0; call.uni (y), f, (x); ld.param.b32 %r2, [y]; }",
    "mov.u32 %r2, s; st.shared.v2.u32 [%r2+8], {%r0, %r1}; cp.async.ca.shared.global [%r2], [%rd0], 4, 4;",
    "shfl.sync.bfly.b32 %r4|%p1, %r1, 1, 31, -1; vote.sync.ballot.b32 %r2, %p1, -1;",
    "redux.sync.add.s32 %r3, %r1, -1; cvta.shared.u64 %rd2, s; abs.s32 %r3, %r2;",
    "atom.global.cas.b32 %r4, [%rd1], 0, %r1; red.global.add.f32 [%rd1], 0f3F800000;",
    "div.s32 %r2, %r1, -1; rem.u32 %r2, %r2, 0; mul.hi.s64 %rd2, %rd1, -5; shr.s32 %r3, %r1, 40;",
    "bfi.b32 %r2, %r1, %r0, 3, 4; bfe.s32 %r2, %r1, 3, 40; prmt.b32 %r3, %r1, %r0, 0x3210; clz.b32 %r2, %r1;",
    "add.cc.u32 %r2, %r1, -1; addc.u32 %r3, 0, 0; mov.b64 {%r4, %r5}, %rd1; shf.l.wrap.b32 %r2, %r4, %r5, 7;",
    "cvt.rn.f32.s32 %f1, %r1; fma.rm.f32 %f1, %f1, 0f7F000000, -1.5e-3; cvt.rzi.sat.s32.f32 %r4, %f1;",
    "cvt.f64.f32 %d1, %f1; sqrt.rn.f64 %d1, %d1; cvt.rn.f16.f32 %h1, %f1; selp.f32 %f2, %f1, 1.0, %p1;",
]
SOURCE = b"""#define TILE 16  // the side
#define AREA (TILE * \\\n TILE)
#if 0 /* "} */
#define TILE 8
#endif
#pragma once
template <class T, int N> __global__ void __launch_bounds__(256)
k(const T in[][TILE], T* __restrict__ out, int n = 1) {
  __shared__ T tile[AREA]; out[0] = '{' + R"x(})x"[0] + 1'000; }
"""


def profile(backend: str) -> bytes:
    counts = "multiprocessors major warps_per_multiprocessor blocks_per_multiprocessor cluster_blocks"
    sizes = "registers_per_multiprocessor shared_bytes_per_block memory_bytes cache_bytes"
    rates = (
        "memory_bytes memory_gathers cache_bytes cache_gathers instructions blocks link_bytes thread_bytes"
    )
    times = "cache_latency memory_latency launch wake host_wait grid_barrier cluster_barrier block_barrier"
    lines = ["warpfit profile 1", "device A card", f"backend {backend}", "date today", "unsteady launch_us"]
    for names, rest in ((counts, " 32"), (sizes, " 65536"), (rates, "_per_us 1e+06"), (times, "_us 0.5")):
        lines += [name + rest for name in names.split()]
    return "\n".join([*lines, ""]).encode()


def seeds() -> dict[str, list[bytes]]:
    plain = MATRICES[0]
    archives = [
        tar({"a/a_b.mtx": b"x", "a/a.mtx": plain}, tarfile.GNU_FORMAT),
        tar({"é": plain}, tarfile.PAX_FORMAT),
    ]
    zstd_of_one_raw_block = b"\x28\xb5\x2f\xfd\x20\x03\x19\x00\x00abc"
    id_lists = [b"vertex\n7\n", b"7,900\r\n1 2;3\n", b'Oslo,"a, b"\n\'=a\n"a ""b"""\n']
    weights = [b"id,weight\n7,0.5\n", b"Title\nweight;node\n1,5;7\n", b"Oslo\t2\n'=a\t1e3\n"]
    values = [b"f32[n*n]", b"i32[n]:0..n-1", b"u8[16]:index*8", b"{i32:4, f32[n]}", b"n / 2", b"-0.5e3f"]
    values += [b"ceil(n / 3), min(4, max(1, n % 3)) * sizeof(float)", b"0x10 - (2 + 1)"]
    return {
        "matrix": MATRICES,
        "vector": [b"\3" + vector for vector in VECTORS] + [b"\xff" + VECTORS[0]],
        "graph": [options + graph for options in (b"\0\0", b"\6\1", b"\0\x09") for graph in GRAPHS],
        "long_graph": [b"1 2 3\n4 5 6\n", b"u,v\nb,c\n", b"7;8;1,5\n9;;\n;;;\n"],
        "ids": [bytes([kind]) + text for kind in range(3) for text in id_lists],
        "weights": [bytes([kind]) + text for kind in range(3) for text in weights],
        "chains": [b"40 2 50 3 60\n[1, 2, 3] # two\n", "40x2, 2\u00d750\r\n1e3;2.0;3\n".encode()],
        "archive": [
            pack(data) for pack in (gzip.compress, bz2.compress, lzma.compress) for data in (plain, *archives)
        ]
        + [*archives, zstd_of_one_raw_block],
        "ptx": [(KERNEL % body).encode() for body in KERNEL_BODIES],
        "arguments": [bytes([kind]) + value for kind in range(5) for value in values],
        "source": [SOURCE],
        "profile": [profile("cpu"), profile("cuda"), profile("cpu") + b"check 0123456789abcdef\n"],
        "trees": [b"rows bytes\n0<1.5 1<-2e3 0.25 1 -1\n0.5\n"],
    }
