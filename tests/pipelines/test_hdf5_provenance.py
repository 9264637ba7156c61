"""What a file of hdf5sink says about its run, and hdf5sink in an application."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from conftest import CHECKOUT
from launcher import ENVIRONMENT, PATIENCE, PROGRAM, launch
from recordings import SIMULATOR, dump, h5py, read, read_events

APPLICATION = Path(__file__).resolve().with_name("hdf5_application.py")
EXAMPLES = CHECKOUT / "docs" / "examples"


def run_command(*line, **env):
    env = dict(ENVIRONMENT, **env)
    run = subprocess.run(
        line, env=env, capture_output=True, text=True, timeout=PATIENCE
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert "HDF5-DIAG" not in run.stderr
    return run.stdout


def run_application(function):
    pytest.importorskip("gi")
    if ENVIRONMENT.get("CLRECORDS_PRELOAD"):
        pytest.skip("Python is not built for the sanitizers")
    run_command(sys.executable, APPLICATION, function)


def run_again(name):
    """Returns the path of the new file."""
    unpack = [sys.executable, EXAMPLES / "unpack.py", name, "again"]
    commands = run_command(*unpack, LD_PRELOAD="")
    preload = ENVIRONMENT.get("LD_PRELOAD", "")
    run_command("bash", "-c", f"export LD_PRELOAD={preload}; {commands}", LD_PRELOAD="")
    return next(Path("again").rglob(name))


def test_the_file_is_enough_to_run_the_analysis_again(tmp_path, monkeypatch):
    files = {
        "work/regions.csv": b"name,from,to\r\nearly,0,20\r\nlate,20,64\r\n",
        "code/first.cl": b'#include "parts/pick.h"\n'
        b'//! table float w = "w.npy"\n'
        b"//! result float value[count]\n"
        b"//! run pick(records, w, value) global(count)\n",
        "code/parts/pick.h": b"kernel void pick(global short *x, global float *w,\n"
        b"global float *v) { int i = get_global_id(0); v[i] = x[64 * i] * w[1]; }\n",
    }
    for name, content in files.items():
        Path("first", name).parent.mkdir(parents=True, exist_ok=True)
        Path("first", name).write_bytes(content)
    monkeypatch.chdir("first/work")
    np.save("../code/w.npy", np.array([1.0, 2.0]))
    np.save("w.npy", np.linspace(0, 1, 64))
    np.save("a $gain.npy", np.full(64, 0.1))

    line = (
        f"{SIMULATOR} length=64 num-records=12 card-options=rate=0,seed=5 "
        "! application/x-records,unit=(string)T,gain=0.1 ! tee name=t "
        "t. ! queue ! clanalyze regions=regions.csv measure=max "
        "! hdf5sink location=run.h5 group=regions "
        "t. ! queue ! clanalyze program=../code/first.cl batch=4 "
        "! filesink location=program.csv t. ! queue ! clrecordfilter"
    )
    run_command(
        PROGRAM,
        *line.split(),
        "chain=\"map(x * 'a $gain.npy')\"",
        *f"! clanalyze measure=d=dot('{Path('w.npy').resolve()}')".split(),
        *"! hdf5sink location=run.h5 group=dots".split(),
    )
    for name in ("run.h5", "program.csv"):
        shutil.move(name, tmp_path)
    monkeypatch.chdir(tmp_path)
    shutil.rmtree("first")

    with h5py.File("run.h5") as file:
        names = {"regions.csv", "first.cl", "pick.h", "a $gain.npy"}
        assert set(file["inputs"]) == names | {"w.npy", "w.npy (2)"}
        assert file["inputs/regions.csv"][:].tobytes() == files["work/regions.csv"]
        assert file["regions"].attrs["regions"].tolist() == ["early", "late"]
    dump("run.h5")

    again = run_again("run.h5")
    assert again.with_name("program.csv").read_text() == Path("program.csv").read_text()
    for group in ("regions", "dots"):
        first, second = read("run.h5", group)[2], read(again, group)[2]
        assert len(first["record"]) > 0 and list(first) == list(second)
        assert all(np.array_equal(first[name], second[name]) for name in first)


def test_a_second_run_reads_all_the_files_and_leaves_the_first_runs_alone():
    x = np.arange(24, dtype="i2").reshape(6, 4)
    for i in range(3):
        np.save(f"in{i}.npy", x[2 * i: 2 * i + 2])
    path = Path("my $run.h5").resolve()
    line = "multifilesrc location=in%d.npy ! recordparse ! hdf5sink overwrite=true"
    run_command(PROGRAM, *line.split(), f"location={path}")
    before = path.read_bytes()

    assert np.array_equal(read(run_again(path.name))[2]["samples"], x)
    assert path.read_bytes() == before


def test_the_manual_reads_a_file():
    page = (CHECKOUT / "docs" / "hdf5.md").read_text("utf-8")
    launch(
        f"{SIMULATOR} length=64 num-records=9 card-options=signal=counter,range=2 "
        "! tee name=t ! queue ! hdf5sink location=run.h5 group=rare t. ! queue "
        "! clanalyze measure=max ! hdf5sink location=run.h5 group=measures"
    )
    found = {}
    exec(re.search(r"(?s)```python\n(.*?)```", page)[1], found)

    assert found["volts"][:, 5].tolist() == [2 * i / 32768 for i in range(9)]
    assert found["times"] == pytest.approx(np.arange(9) / 1000)
    assert found["table"]["max"].tolist() == found["numbers"].tolist()


def test_a_live_change_is_listed_in_every_later_file():
    run_application("change_a_cut")
    fields = ("kind", "element", "property", "value", "record")

    assert read("run-1.h5")[2]["record"].tolist() == list(range(15, 20))
    for path in ("run-0.h5", "run-1.h5"):
        assert 'where="max>2"' in read(path)[0]["pipeline"]
        assert read_events(path, *fields) == [("change", "cut", "where", "max>14", 10)]


def test_a_loss_between_two_elements_is_told_from_an_earlier_one():
    run_application("drop_sums")

    assert read("run.h5")[2]["record"].tolist() == [0, 1, 6]
    events = read_events("run.h5", "element", "record", "count")
    assert events == [("add", 4, 4), ("keeper", 4, 2)]


def test_a_run_that_never_plays_leaves_no_file():
    run_application("only_pause")
    assert not Path("run.h5").exists()


def test_the_eos_after_another_plugins_error_completes_nothing():
    run_application("fail_upstream")
    root, _, rows = read("run.h5")
    assert (root["complete"], rows["record"].tolist()) == (0, [0, 1, 2])


def test_records_that_cannot_replace_the_old_file_are_an_error():
    run_application("go_on_after_an_error")


def test_an_application_that_uses_the_library_too():
    run_application("share_the_library")
    assert read("run.h5")[2]["samples"][:, 0].tolist() == list(range(200))
