"""Files as people save them, and options as they type them: the clean result, or a message."""

import csv
import io
import json
from pathlib import Path

import pytest

TOWNS = 'source,target\nOslo,Bergen\nBergen,Tromsø\nTromsø,"#tag"\n'


def printed(warpfit, command: str, text: str, status: int = 0) -> tuple[str, str]:
    """Standard output and standard error, with the text in t.csv and the towns in g.csv."""
    Path("g.csv").write_text(TOWNS)
    Path("t.csv").write_bytes(text.encode(errors="surrogateescape"))
    done = warpfit.run(*command.split(), "-o", "-", status=status)
    return done.stdout.decode(), done.stderr.decode()


def first_column(text: str) -> list[str]:
    return [row[0] for row in csv.reader(io.StringIO(text))][1:]


@pytest.mark.parametrize(
    "text",
    [
        "Tromsø\n#tag\n# a comment\n",
        "Tromsø;#tag\n",
        "vertex,\r\nTromsø,\r\n,\r\n#tag,\r\n",
        "sep=;\nMy towns\n\nNode ID;note\nTromsø;Oslo\n#tag;far, north\n",
        ",name,vertex\n0,Oslo,Tromsø\n1,Oslo,#tag\n",
    ],
)
def test_a_file_of_ids(warpfit, text):
    assert first_column(printed(warpfit, "apsp g.csv --sources @t.csv", text)[0]) == ["Tromsø", "#tag"]


@pytest.mark.parametrize(
    "text",
    [
        "#tag,1\nOslo,3\n",
        "Seeds\n,vertex,weight,note\n0,#tag,1,new\n1,Oslo,3,\n",
        "score;id\n0,5;#tag\n;\n1,5;Oslo\n",
    ],
)
def test_a_file_of_weights(warpfit, text):
    ranks = printed(warpfit, "pagerank g.csv --damping 0 --personalization t.csv", text)[0]
    assert ranks == 'vertex,rank\n"#tag",0.25\nBergen,0\nOslo,0.75\nTromsø,0\n'


@pytest.mark.parametrize("text", ["sep=;\nMy chains\nd0;d1;d2\n4;2;5\n", "4 2 5\r# done\r\n"])
def test_a_file_of_chains(warpfit, text):
    assert printed(warpfit, "chain t.csv", text)[0] == "cost,order\n40,(A1 A2)\n"


def test_lines_that_end_in_cr_but_for_the_last(warpfit):
    assert first_column(printed(warpfit, "bfs t.csv --source 1", "1,2\r2,3\r3,4\n")[0]) == [
        "1",
        "2",
        "3",
        "4",
    ]


@pytest.mark.parametrize(
    ("command", "text", "cause"),
    [
        ("bfs t.csv --source 1", "1,2\n#N/A,3\n", "t.csv:2: '#N/A' is a spreadsheet's error"),
        ("bfs t.csv --source 1", "u,v\n#N/A,3\n1,2\n", "t.csv:2: '#N/A' is a spreadsheet's error"),
        ("bfs g.csv --source @t.csv", "Oslo\n#REF!\n", "t.csv:2: '#REF!' is a spreadsheet's error"),
        ("pagerank g.csv --dangling t.csv", "#NV;1\nOslo;1\n", "t.csv:1: '#NV' is a spreadsheet's error"),
        ("spmv a.mtx --x t.csv", "1\n#DIV/0!\n2\n3\n", "t.csv:2: '#DIV/0!' is a spreadsheet's error"),
        (
            "pagerank g.csv --dangling t.csv",
            "id,weight\nOs;lo,1\nOslo,1\n",
            "t.csv:2: the graph has no vertex",
        ),
        ("pagerank g.csv --dangling t.csv", "id,a,b\nOslo,1,2\n", "several columns may hold the weights"),
        ("bfs t.csv --source 2", "1: 2 3\n2: 3 4\n", "adjacency list"),
        ("apsp t.csv", 'u,v,weight\n1,2,"1,200.25"\n', "no thousands separator"),
        ("bfs g.csv --source t.csv", "Oslo\n", "write @t.csv"),
        ("bfs g.csv --source Bodø東", "", "no vertex 'Bodø東'; its 4 ids run from '#tag' to 'Tromsø'"),
        ("bfs g.csv --source @t.csv", "Oslo\u00a0\x1b\udcf8", r"no vertex 'Oslo\xC2\xA0\x1B\xF8'"),
    ],
)
def test_what_would_be_misread_is_refused(warpfit, command, text, cause):
    assert cause in printed(warpfit, command, text, status=1)[1]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("u;v;weight\n1;2;127\n2;3;1.234\n", "the point in '1.234' was read as a decimal point"),
        ("u,v\nOslo\u00a0,a\nOslo,b\n", "were read as different vertices"),
    ],
)
def test_what_may_be_misread_gets_a_note(warpfit, text, note):
    assert note in printed(warpfit, "apsp t.csv", text)[1]


def test_ids_stay_text_in_a_spreadsheet_and_name_the_same_vertices_when_read_back(warpfit):
    ids = ["=1+1", "'=1+1", "+a", "@b", "-c", "-4", "'d"]
    Path("t.csv").write_text(
        "source,target\n" + "".join(f"{u},{v}\n" for u, v in zip(ids, ids[1:], strict=False))
    )
    warpfit.run("apsp", "t.csv", "-o", "d.npy")
    written = first_column(Path("d.ids.csv").read_text())
    assert set(written) == {"'=1+1", "''=1+1", "'+a", "'@b", "'-c", "-4", "'d"}
    for result in ("apsp --sources @d.ids.csv", "pagerank", "bfs --source=-4"):
        assert first_column(warpfit.run(*result.split(), "t.csv", "-o", "-").stdout.decode()) == written


def test_a_quote_within_a_name_may_be_doubled_on_some_lines_only(warpfit):
    text = 'u,v\n5"pipe,5"a\n"5""pipe",end\n'
    assert printed(warpfit, 'bfs t.csv --source 5"pipe', text)[0].splitlines()[1:] == [
        '"5""a",1,"5""pipe"',
        '"5""pipe",0,',
        'end,1,"5""pipe"',
    ]


def test_a_name_cannot_steer_the_terminal(warpfit):
    assert b"\x1b" not in warpfit.run("pagerank", "-", input=b"u,v\n\x1b[2Ja,b\n").stdout


@pytest.mark.parametrize(("word", "limit"), [("010", 10), ("1e3", 1000)])
def test_a_count_is_decimal(warpfit, word, limit):
    summary = json.loads(warpfit.run("bfs", "a.mtx", "--source=1", "--limit", word, "--json").stdout)
    assert summary["search"]["limit"] == limit


@pytest.mark.parametrize(
    "option", ["--limit=1,5", "--limit=nan", "--budget=1,5GB", "--budget=-1", "--budget=2XB"]
)
def test_a_number_that_is_not_plain_is_bad_usage(warpfit, option):
    assert (
        f"'{option.split('=')[1]}' is not a" in warpfit.run("apsp", "a.mtx", option, status=2).stderr.decode()
    )


@pytest.mark.parametrize(("word", "size"), [("0.012kB", "12 B"), ("0.015625 KiB", "16 B"), ("9", "9 B")])
def test_a_size_may_have_a_fraction_and_a_unit(warpfit, word, size):
    assert size in warpfit.run("apsp", "a.mtx", "--budget", word, status=1).stderr.decode()
