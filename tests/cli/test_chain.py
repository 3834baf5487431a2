import bz2
import functools
import gzip
import json
import lzma
import os
import random
from pathlib import Path

import pytest

RESULT = "cost,order\n5460,(A1 ((A2 A3) A4))\n"


def result(warpfit, *arguments, **options):
    return warpfit.run("chain", *arguments, "-o", "-", **options).stdout.decode()


def summary(warpfit, *arguments):
    return json.loads(warpfit.run("chain", *arguments, "--json").stdout)


def refusal(warpfit, *arguments, status=1):
    done = warpfit.run("chain", *arguments, status=status)
    assert not done.stdout
    return done.stderr.decode()


def least_cost(d):
    @functools.cache
    def cost(i, j):
        return min((cost(i, k) + cost(k, j) + d[i] * d[k] * d[j] for k in range(i + 1, j)), default=0)

    return cost(0, len(d) - 1)


def cost_of(d, order):
    stack, total = [], 0
    for word in order.replace("(", "").replace(")", " )").split():
        if word == ")":
            (inner, last), (first, same) = stack.pop(), stack.pop()
            assert inner == same
            total += d[first] * d[inner] * d[last]
            stack.append((first, last))
        else:
            stack.append((int(word[1:]) - 1, int(word[1:])))
    assert stack == [(0, len(d) - 1)]
    return total


@pytest.mark.parametrize(
    ("dimensions", "cost", "order"),
    [
        ([40, 2, 50, 3, 60], 5460, "(A1 ((A2 A3) A4))"),
        ([2000] * 3, 8_000_000_000, "(A1 A2)"),
        ([3_000_000] * 3, "27000000000000000000", "(A1 A2)"),
        ([5, 7, 0, 9], 0, "((A1 A2) A3)"),
        ([5, 7], 0, "A1"),
    ],
)
def test_known_chains(warpfit, dimensions, cost, order):
    found = summary(warpfit, *dimensions)
    assert (found["cost"], found["order"]) == (cost, order)
    assert f"cost    {cost}\norder   {order}\n" in warpfit.run("chain", *dimensions).stdout.decode()


def test_a_file_of_chains_gives_optimal_orders_in_its_own_order(warpfit):
    rng = random.Random(1)
    chains = [[rng.randint(1, top) for _ in range(rng.randint(2, 14))] for top in [3, 1000, 10**9] * 60]
    Path("chains.txt").write_text("".join(" ".join(map(str, d)) + "\n" for d in chains))
    found = summary(warpfit, "chains.txt", "-o", "orders.csv")
    rows = [line.split(",") for line in Path("orders.csv").read_text().splitlines()[1:]]
    for d, cost, order, row in zip(chains, found["cost"], found["order"], rows, strict=True):
        assert int(cost) == least_cost(d) == cost_of(d, order)
        assert row == [str(cost), order]


@pytest.mark.parametrize(
    "text",
    [
        "40,2,50,3,60",
        "40; 2; 50; 3; 60;;",
        "40\t2\t50\t3\t60\n",
        "40x2X50 x 3×60",
        "[40, 2, 50, 3, 60]",
        '"40","2","50","3","60"',
        "40x2, 2x50, 50x3, 3x60",
        "4.0e+01 2.0 +50 3 60",
        "\ufeff# layers\r\n\r\n,,,\r\n 40 2 50 3 60 # the last\r\n\r\n",
    ],
)
def test_spellings_of_one_chain(warpfit, text):
    assert result(warpfit, "-", input=text.encode()) == RESULT


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_compressed_file(warpfit, compress):
    Path("4.txt.z").write_bytes(compress(b"40 2 50 3 60\n"))
    assert result(warpfit, "4.txt.z") == RESULT


def test_a_long_file_keeps_its_order_and_its_line_numbers(warpfit):
    lines = "".join(f"{rows} 2 3\n" for rows in range(1, 60001)).encode()
    printed = warpfit.run("chain", "-", "-o", "-", input=lines).stdout.decode()
    assert printed.splitlines()[1:] == [f"{6 * rows},(A1 A2)" for rows in range(1, 60001)]
    assert (
        b"<stdin>:60001:" in warpfit.run("chain", "-", input=lines + b"4\n" + lines + b"x y", status=1).stderr
    )


def test_one_argument_may_hold_the_chain(warpfit):
    assert result(warpfit, "40x2x50x3x60") == RESULT


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("4 -2 5", "'-2' is negative"),
        ("4 two 5", "'two' is not a number"),
        ("4 2.5 5", "'2.5' is not a whole number"),
        ("4", "at least two dimensions"),
        ("4,,5", "a dimension is missing"),
        (", 4, 5", "a dimension is missing before '4'"),
        ("#N/A, 4, 5", "'#N/A' is not a number"),
        ("4,5,#DIV/0!", "'#DIV/0!' is not a number"),
        ("(4,2),(2,5)", "a list ends within"),
        ("1,500 20 30", "'1,500' may be one number or two"),
        ("1 000 20 30", "'1 000' may be one number or two"),
        ("40,0;2,0", "'40,0' may be one number or two"),
        ("1.000;20;30", "'1.000' may be a fraction or thousands"),
        ("4x2 3x5", "matrix 1 has 2 columns, and the next has 3 rows"),
        (f"4 {2**64} 5", "too large"),
        (f"{2**50} {2**50} {2**50}", "2^126"),
    ],
)
def test_a_bad_chain_is_refused_with_its_line(warpfit, line, cause):
    Path("bad.txt").write_text(f"1 2 3\n\n{line}\n")
    message = refusal(warpfit, "bad.txt")
    assert "bad.txt:3: " in message
    assert cause in message
    assert cause in refusal(warpfit, *line.split())


def test_other_refusals(warpfit):
    Path("empty.txt").write_text("\n")
    assert "there is no chain" in refusal(warpfit, "empty.txt")
    assert "absent.txt" in refusal(warpfit, "absent.txt")
    assert "required" in refusal(warpfit, status=2)
    assert ".csv or .txt" in refusal(warpfit, 4, 2, 5, "-o", "orders.npy", status=2)
    assert "would replace" in refusal(warpfit, "x.txt", "-o", "x.txt", status=2)


def test_cuda_needs_a_gpu(warpfit):
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    done = warpfit.run("chain", 4, 2, 5, "--device", "cuda", status=1, env=hidden)
    assert b"a GPU was asked for" in done.stderr


def test_cuda_gives_the_same_order(warpfit):
    if b"no GPU" in warpfit.run("spmv", "a.mtx").stdout:
        pytest.skip("no GPU")
    assert result(warpfit, 40, 2, 50, 3, 60, "--device", "cuda") == RESULT
    assert summary(warpfit, 40, 2, 50, 3, 60, "--device", "cuda")["device"]["backend"] == "cuda"


def test_explain_lists_both_methods(warpfit):
    found = summary(warpfit, 40, 2, 50, 3, 60, "--explain", "--candidate", "hu-shing")
    assert found["plan"]["name"] == "hu-shing threads=1"
    assert {each["name"].split()[0] for each in found["explanation"]["candidates"]} == {"hu-shing", "cubic"}
