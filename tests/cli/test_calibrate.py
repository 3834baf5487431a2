"""calibrate, --plan measure and --card."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[1] / "calibration/samples"
JOBS = [
    ("spmv", "a.mtx"),
    ("solve", "spd.mtx"),
    ("pagerank", "a.mtx"),
    ("bfs", "a.mtx", "--source", 1),
    ("apsp", "a.mtx"),
    ("chain", 40, 2, 50, 3, 60),
]


@pytest.fixture(autouse=True)
def store(warpfit, tmp_path, monkeypatch):
    Path("spd.mtx").write_text(
        "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 2\n2 1 1\n2 2 3\n"
    )
    monkeypatch.setenv("WARPFIT_HOME", str(tmp_path / "store"))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # A team is not calibrated on a busy machine.
    return tmp_path / "store"


def summary_of(warpfit, *arguments):
    return json.loads(warpfit.run(*arguments, "--json", "--explain").stdout)


def test_plans_use_a_calibration_until_it_is_damaged(warpfit, store):
    plan = ("spmv", "a.mtx", "--device", "cpu")
    assert summary_of(warpfit, *plan)["explanation"]["profile"].startswith("typical")
    assert not store.exists()
    done = json.loads(warpfit.run("calibrate", "--device", "cpu", "--json").stdout)
    (path,) = store.glob("profiles/*")
    assert done["file"] == str(path)
    figures = done["figures"]
    assert figures["cache_gathers_per_us"] > figures["memory_gathers_per_us"] > 0
    assert f"instructions_per_us {figures['instructions_per_us']:g}\n" in path.read_text()
    assert str(path) in summary_of(warpfit, *plan)["explanation"]["profile"]
    shown = json.loads(warpfit.run("calibrate", "--device", "cpu", "--show", "--json").stdout)
    assert shown["figures"] == figures

    path.write_text(path.read_text().replace("launch_us ", "launch_us 1"))
    after = warpfit.run(*plan, "--explain")
    assert b"is damaged" in after.stderr
    assert b"typical figures" in after.stdout


def test_calibrate_refuses_a_store_that_cannot_be_written(warpfit):
    done = warpfit.run("calibrate", status=1, env={**os.environ, "WARPFIT_HOME": "a.mtx/store"})
    assert b"cannot write in a.mtx/store/profiles" in done.stderr
    assert b"set WARPFIT_HOME" in done.stderr


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job[0])
def test_measuring_changes_no_result(warpfit, job):
    assert warpfit.run(*job, "--plan", "measure", "-o", "-").stdout == warpfit.run(*job, "-o", "-").stdout
    assert "timed" in summary_of(warpfit, *job, "--plan", "measure")["explanation"]["reason"]


def test_processes_that_measure_at_once_leave_one_choice(warpfit, store):
    job = ("spmv", "a.mtx", "--device", "cpu", "--plan", "measure")
    with ThreadPoolExecutor(4) as pool:
        winners = {each["plan"]["name"] for each in pool.map(lambda _: summary_of(warpfit, *job), range(4))}
    assert len(list(store.glob("choices/*"))) == 1
    again = summary_of(warpfit, *job)
    assert again["plan"]["name"] in winners
    assert "remembered" in again["explanation"]["reason"]
    assert again["explanation"]["candidates"][0]["measured_us"] > 0


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job[0])
def test_a_card_gives_a_plan_a_time_and_memory(warpfit, job):
    summary = summary_of(warpfit, *job, "--card", "a100", "--report", "page.html")
    assert summary["card"]["name"] == "NVIDIA A100-SXM4-80GB"
    assert summary["card"]["profile"].startswith("not measured")
    assert 0 < summary["time"]["predicted_low_us"] < summary["time"]["predicted_high_us"]
    assert "measured_us" not in summary["time"]
    assert summary["memory"]["fits"]
    assert summary["plan"]["name"] in Path("page.html").read_text()


def test_a_card_may_be_a_profile_from_another_machine(warpfit):
    shutil.copy(SAMPLES / "cuda-1.profile", "theirs")
    assert b"calibrated on 2027-01-04, in theirs" in warpfit.run("spmv", "a.mtx", "--card", "theirs").stdout
    assert "of a CPU" in warpfit.refusal("a.mtx", "--card", SAMPLES / "cpu-1.profile")
    assert "x.txt is not a warpfit profile" in warpfit.refusal("a.mtx", "--card", "x.txt")
    assert "cannot be read" in warpfit.refusal("a.mtx", "--card", ".")
    assert "h100 h200" in warpfit.refusal("a.mtx", "--card", "v100", status=2)


@pytest.mark.parametrize("more", [("-o", "y.txt"), ("--plan", "measure"), ("--device", "cuda")])
def test_a_card_runs_nothing(warpfit, more):
    assert "--card" in warpfit.refusal("a.mtx", "--card", "h100", *more, status=2)
