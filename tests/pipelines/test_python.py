"""run(), stream() and process() of the Python package."""

import pickle
import signal
import sys
import warnings
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest

import package
import reference
from launcher import launch, require, require_elements
from package import COUNTER, as_table, assert_counted, assert_same, clrecords
from package import get_texts, press_ctrl_c_when, run_script
from streams import FORMATS, counter, file_source, random_records

pytestmark = package.MARKS

X = random_records(np.random.default_rng(8), "S16LE", (120, 2, 301))
FILE = "filesrc location=x.npy ! recordparse"
FAST = f"{COUNTER},rate=0"
MAXIMA = "clanalyze measure=max"


@pytest.fixture(autouse=True)
def file(own_folder):
    np.save("x.npy", X)


# Results.


@pytest.mark.parametrize("count", [0, 120])
def test_a_table_is_a_structured_array(count):
    np.save("x.npy", X[:count])
    rows = clrecords.run(f"{FILE} sample-rate=2.5e9 ! clanalyze name=measures")

    assert rows.dtype["argmax"] == "<i8" and rows.shape == (2 * count,)
    if count:
        reference.assert_table(as_table(rows), reference.measures(X))
    assert rows.caps["sample-rate"] == 2.5e9
    assert rows.stats["measures"]["records"] == count
    assert (rows.losses, rows.numbers, rows.interrupted) == ((), None, False)


def test_records_are_an_array_with_their_numbers_and_caps():
    fields = "application/x-records,gain=<1/4,1/8>,unit=V,channel-names=<a,b>"
    sums = clrecords.run(f"{FILE} first-record=8 ! {fields} ! clrecordaccum")

    assert_same(sums, X[8:].reshape(-1, 4, 2, 301).sum(1).astype("<f4"))
    assert list(sums.numbers) == list(range(2, 30))
    assert sums.caps["gain"] == [0.25, 0.125]
    assert (sums.caps["unit"], sums.caps["channel-names"]) == ("V", ["a", "b"])


def test_a_result_behaves_as_an_array():
    records = clrecords.run(f"{FILE} unit=V")
    copy = pickle.loads(pickle.dumps(records))
    records[0] = 0
    records += 1

    assert_same(copy, X)
    assert copy.caps["unit"] == "V" and list(copy.numbers) == list(range(120))
    assert set(map(type, [copy[1:], copy + 1, copy.sum(0)])) == {np.ndarray}
    assert type(copy.max()) is np.int16
    assert copy.reshape(-1).numbers is None and np.roll(copy, 1, 0).numbers is None
    for same in (copy.copy(), copy.astype(float), deepcopy(copy)):
        assert np.array_equal(same, X) and list(same.numbers) == list(range(120))
    assert (records[0] == 1).all()


def test_the_stats_of_steps_are_plain_values_too():
    result = clrecords.run(f"{FILE} ! clrecordfilter chain=smooth(3)")
    stats = pickle.loads(pickle.dumps(result)).stats["clrecordfilter"]
    assert [step["name"] for step in stats["steps"]] == ["smooth(3)"]


def test_bare_records_may_be_cut_anywhere():
    line = file_source(X, blocksize=1000)
    assert_same(clrecords.run(line), X)

    with open("in.raw", "ab") as file:
        file.write(b"abc")
    with pytest.raises(clrecords.Error, match="last 3 bytes") as failure:
        clrecords.run(line)
    assert_same(failure.value.result, X)


@pytest.mark.parametrize("wanted", [range(1, 120, 3), range(0)])
def test_selected_records_have_their_original_numbers(wanted):
    where = f"record%3==1 and record<{wanted.stop}"
    kept = clrecords.run(f"{FILE} ! clrecordselect where='{where}'")
    assert_same(kept, X[list(wanted)])
    assert list(kept.numbers) == list(wanted) and kept.losses == ()


@pytest.mark.parametrize(
    "name, quoted",
    [
        ("a b!.npy", "'a b!.npy'"),
        ("it's='µ' .npy", "\"it's='µ' .npy\""),
        ('a\\b "c".npy', "'a\\b \"c\".npy'"),
    ],
)
def test_quotes_and_continued_lines_are_as_in_a_shell(name, quoted):
    Path("x.npy").rename(name)
    records = clrecords.run(
        f"filesrc location={quoted} \\\n ! recordparse "
        "! 'application/x-records,channel-names=<a,b>'"
    )
    assert_same(records, X)
    assert records.caps["channel-names"] == ["a", "b"]


def test_a_tee_that_lacks_queues_says_why_it_waits(monkeypatch):
    monkeypatch.setattr("clrecords._run.PREROLL_TIME", 0.1)
    monkeypatch.setattr("clrecords._run.CLOSING_TIME", 0)
    warnings.filterwarnings("ignore", ".*without EOS")
    with pytest.raises(clrecords.PipelineWarning, match="start each with a queue"):
        clrecords.run(f"{FILE} ! tee name=t t. ! fakesink t. ! identity")


def test_other_branches_have_their_own_sinks():
    store = "queue ! npyenc ! filesink location=copy.npy"
    assert_same(clrecords.run(f"{FILE} ! tee name=t t. ! {store} t. ! queue"), X)
    assert_same(clrecords.run(f"{FILE} ! tee name=t t. ! queue t. ! {store}"), X)
    assert_same(np.load("copy.npy"), X)

    Path("copy.npy").unlink()
    assert len(clrecords.run(f"{FILE} ! {store}")) == 0
    assert_same(np.load("copy.npy"), X)


def test_a_stored_line_runs_again_without_python():
    require_elements("hdf5sink")
    h5py = pytest.importorskip("h5py")
    store = "queue ! hdf5sink location=run.h5"
    clrecords.run(f"{FAST} num-records=99 ! tee name=t t. ! {store} t. ! queue")
    Path("run.h5").rename("first.h5")
    with h5py.File("first.h5") as file:
        launch(file.attrs["pipeline"])
    assert_same(clrecords.run("hdf5src location=run.h5"), counter(range(99), 8))


def test_a_stream_yields_all_in_order():
    line = f"{FAST} num-records=1000 records-per-buffer=10"
    parts = list(clrecords.stream(line))

    assert len(parts) > 1 and all(part.flags.writeable for part in parts)
    assert_same(np.concatenate(parts), counter(range(1000), 8))
    assert list(np.concatenate([part.numbers for part in parts])) == list(range(1000))


# Running results.

SLOW = f"{FAST} num-records=60 records-per-buffer=2 ! identity sleep-time=5000"
SUMS = f"{SLOW} ! clrecordaccum records=0 cycle=3 interval=0.01"
TOTALS = np.arange(60).reshape(-1, 3).sum(0)


def test_of_running_sums_the_last_are_returned():
    assert np.array_equal(clrecords.run(SUMS), np.repeat(TOTALS[:, None], 8, 1))
    assert np.array_equal(clrecords.run(f"{SUMS} ! {MAXIMA}")["max"], TOTALS)


def test_a_last_result_without_rows_replaces_the_earlier_ones():
    line = f'{SUMS} ! {MAXIMA} where="max<{TOTALS.min()}"'
    *earlier, last = clrecords.stream(line)
    assert len(earlier[0]) == 3 and len(last) == 0
    assert len(clrecords.run(line)) == 0


def test_running_results_are_streamed_whole():
    results = list(clrecords.stream(f"{SUMS} ! {MAXIMA}"))
    assert len(results) > 1 and {len(rows) for rows in results} == {3}
    assert np.array_equal(results[-1]["max"], TOTALS)


def test_of_running_histograms_the_last_is_returned():
    line = f"{SLOW} ! {MAXIMA} ! clhistogram x=max bins=4 range=0:40 interval=0.01"
    rows = clrecords.run(line)

    assert rows["snapshot"][0] > 0
    assert list(rows["count"]) == list(np.histogram(range(60), 4, (0, 40))[0])
    assert rows.stats["clhistogram"]["above"] == 19


# Arrays as the source.


@pytest.mark.parametrize("format", FORMATS)
def test_an_array_keeps_its_samples(format):
    x = random_records(np.random.default_rng(2), format, (7, 3, 11))
    assert_same(clrecords.process(x, "queue"), x)


def test_an_array_may_lie_anyhow_in_memory():
    large = random_records(np.random.default_rng(3), "S16LE", (3000, 2001))
    for x in (large, large.T, large[::-2, 1::3], large[:9].astype(">i2"), large[:0]):
        assert_same(clrecords.process(x, "queue"), x.astype("<i2"))
    assert_same(clrecords.process([1, 2, 3], "queue"), np.array([[1, 2, 3]], "<i4"))


def test_an_array_is_described_as_a_file_is():
    x = np.random.default_rng(4).normal(size=6000)
    line = 'clanalyze measure="mean[0:1us]"'
    rows = clrecords.process(x, line, sample_rate=1e8, length=300)
    assert rows["mean"] == pytest.approx(x.reshape(-1, 300)[:, :100].mean(1), abs=1e-6)

    records = clrecords.process(X, "queue", gain=np.array([0.5, 2]), unit="V")
    assert records.caps["gain"] == [0.5, 2]
    assert clrecords.process(X, "application/x-records,unit=V").caps["unit"] == "V"


@pytest.mark.parametrize(
    "array, words",
    [
        (np.zeros((2, 4), complex), "complex128"),
        (np.zeros((1, 1, 1, 4)), r"\(1, 1, 1, 4\)"),
        (np.ma.masked_equal([1, 2], 2), "masked"),
        (np.array([[1, 2**40]]), "format=F32LE"),
        (1e9 + np.eye(4), "format=F32LE"),
    ],
)
def test_an_array_that_would_change_is_refused(array, words):
    with pytest.raises(clrecords.Error, match=words):
        clrecords.process(array, "queue")


# Errors, warnings and losses.


@pytest.mark.parametrize(
    "line, words",
    [
        ("", "empty"),
        (f"{FILE} ! clanalyse", 'no element "clanalyse"'),
        (f"{FILE} colour=red", 'no property "colour"'),
        (f"{FILE} ! clanalyze measure=medium", "^measure=medium: "),
        (f"{FILE} ! clanalyze device=77", "^device: "),
        (f"{FILE} ! clanalyze output=csv", "output=table"),
        (f"{FILE} ! appsink", "appsink: leave it out"),
        (f"{FILE} ! npyenc", "take off its encoder"),
        (f"{FILE} ! tee name=t t. ! queue t. ! queue", "Only one branch"),
        ("filesrc location=absent.npy ! recordparse", "absent.npy"),
        ("filesrc location=x.npy", "add recordparse"),
        ("clanalyze", "no source"),
        (f"{FILE} ! ( clanalyze ! queue ) ! queue", "leave out the parentheses"),
        ("filesrc location=\udce9.npy ! recordparse", "only UTF-8"),
    ],
)
def test_a_mistake_is_an_exception(line, words):
    with pytest.raises(clrecords.Error, match=words) as failure:
        clrecords.run(line)
    assert len(failure.value.result) == 0


def test_an_error_has_the_rows_so_far():
    line = f"{FAST},fail-at=500 records-per-buffer=10 ! {MAXIMA}"
    with pytest.raises(clrecords.Error, match="500") as failure:
        clrecords.run(line)
    error = pickle.loads(pickle.dumps(failure.value))
    assert len(error.result) == 500 and error.element == "directgmasrc"
    assert_counted(error.result)

    parts = []
    with pytest.raises(clrecords.Error, match="500"):
        parts.extend(clrecords.stream(line))
    assert_same(np.concatenate(parts), error.result)


def test_records_whose_caps_change_are_not_joined():
    line = f"concat name=c {FILE} gain=1 ! c. {FILE} gain=2 ! c. c."
    with pytest.raises(clrecords.Error, match="gain has changed") as failure:
        clrecords.run(line)
    assert_same(failure.value.result, X)
    assert [part.caps["gain"] for part in clrecords.stream(line)] == [1, 2]


def test_a_warning_is_pythons_and_points_at_the_caller():
    with pytest.warns(clrecords.PipelineWarning, match="left over") as caught:
        sums = clrecords.run(f"{FILE} ! clrecordaccum records=7")
    assert len(sums) == 17
    assert caught[-1].filename == __file__ and sums.warnings[-1] in get_texts(caught)


def make_lossy_source(count=0):
    """A card that is faster than the element after it. It is endless for 0."""
    return (
        f"{COUNTER},rate=20000,slots=2 records-per-buffer=40 backlog=2K "
        f"num-records={count} on-overrun=skip ! identity sleep-time=20000"
    )


def test_a_warning_that_is_raised_has_the_result():
    with pytest.raises(clrecords.PipelineWarning, match="left over") as raised:
        clrecords.run(f"{FILE} ! clrecordaccum records=7")
    reference.assert_close(raised.value.result, reference.sums(X, records=7))


def test_a_warning_that_is_raised_ends_an_endless_capture_with_eos():
    with pytest.raises(clrecords.PipelineWarning) as raised:
        clrecords.run(f"{make_lossy_source()} ! {MAXIMA} batch=1000000000")
    rows = raised.value.result
    assert list(rows["records"]) == [rows.stats["directgmasrc"]["records"]]


def test_a_stream_raises_a_warning_before_any_later_result():
    parts = []
    with pytest.raises(clrecords.PipelineWarning) as raised:
        parts.extend(clrecords.stream(f"{make_lossy_source()} ! {MAXIMA}"))

    rest = raised.value.result
    assert not any(str(raised.value) in rows.warnings for rows in parts)
    assert sum(map(len, parts)) + len(rest) == rest.stats["directgmasrc"]["records"]


def test_a_gdp_file_that_was_cut_short_never_seems_whole():
    require_elements("gdppay")
    launch(f"{FAST} num-records=99 records-per-buffer=9 ! gdppay ! filesink location=g")
    Path("cut").write_bytes(Path("g").read_bytes()[:-1000])

    with pytest.raises(clrecords.Error, match="whether the recording is whole"):
        clrecords.run("filesrc location=cut ! gdpdepay ! queue")
    with pytest.raises(clrecords.Error, match="ends before its sender") as failure:
        clrecords.run(f"filesrc location=cut ! gdpdepay ! {MAXIMA} ! queue")
    assert_counted(failure.value.result)


def find_kept(result, count):
    kept = np.ones(count, bool)
    for first, records, _ in result.losses:
        assert kept[first:][:records].all()
        kept[first:][:records] = False
    assert not kept.all()
    return list(np.flatnonzero(kept))


def test_a_cards_losses_are_listed_once():
    with pytest.warns(clrecords.PipelineWarning):
        rows = clrecords.run(f"{make_lossy_source(4000)} ! {MAXIMA}")
    assert list(rows["record"]) == find_kept(rows, 4000)
    assert {loss.element for loss in rows.losses} == {"directgmasrc"}


@pytest.mark.parametrize("chance", [0.5, 1])
def test_records_that_the_pipeline_drops_are_listed(chance):
    line = f"{FAST} num-records=400 records-per-buffer=4"
    line += f" ! identity drop-probability={chance}"
    with pytest.warns(clrecords.PipelineWarning, match="missing from the result"):
        records = clrecords.run(line)
    assert list(records.numbers) == list(records[:, 0]) == find_kept(records, 400)

    with pytest.warns(clrecords.PipelineWarning, match="missing from the input"):
        rows = clrecords.run(f"{line} ! {MAXIMA}")
    assert list(rows["record"]) == find_kept(rows, 400)


# Ending early.

TOTAL = "clrecordaccum records=0 ! filesink location=sum.raw"
RECORDED = "tee name=t t. ! queue ! npyenc ! filesink location=all.npy t. ! queue"


def is_recording():
    return Path("all.npy").exists() and Path("all.npy").stat().st_size > 2000


def test_ctrl_c_ends_a_capture_with_all_its_results():
    press_ctrl_c_when(is_recording)
    rows = clrecords.run(f"{FAST} ! {RECORDED} ! {MAXIMA} batch=1000000000")

    assert rows.interrupted
    assert list(rows["records"]) == [len(np.load("all.npy"))]
    assert rows["records"][0] == rows.stats["directgmasrc"]["records"]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_ctrl_c_warns_that_an_input_was_not_finished():
    x = np.broadcast_to(np.arange(8, dtype="<i2"), (10**11, 8))
    press_ctrl_c_when(is_recording)
    with pytest.warns(clrecords.PipelineWarning, match="Ctrl-C"):
        rows = clrecords.process(x, f"{RECORDED} ! {MAXIMA}")
    assert rows.interrupted and len(rows) == len(np.load("all.npy"))


def load_window():
    require_elements("recordscope")
    clrecords._gst.start()
    clrecords._gst.Gst.Plugin.load_file(require("CLRECORDS_WINDOW"))


def test_a_closed_window_ends_each_run_with_all_its_results():
    """The fakesink makes the scope wait for a record, at which the window closes.
    The sum comes only at EOS, so it replaces the old file after that."""
    h5py = pytest.importorskip("h5py")
    require_elements("hdf5sink")
    load_window()
    Path("close").touch()

    with clrecords.Pipeline(
        f"{COUNTER},rate=1000 backlog=4M num-records=30000 ! tee name=t t. ! queue "
        "! clrecordaccum records=0 ! hdf5sink location=sum.h5 overwrite=true "
        "t. ! recordscope ! tee name=v v. ! queue ! testwindow v. ! queue ! fakesink "
        f"t. ! queue ! {MAXIMA} ! clhistogram x=max bins=1 range=0:30000"
    ) as pipeline:
        for _ in range(2):
            Path("sum.h5").write_text("An earlier run")
            with pytest.warns(clrecords.PipelineWarning, match="window was closed"):
                counts = pipeline.run()

            n = counts.stats["directgmasrc"]["records"]
            total = counter(range(n), 8).sum(axis=0, dtype=np.int64).astype("f4")
            assert counts.interrupted and list(counts["count"]) == [n]
            with h5py.File("sum.h5") as file:
                assert file.attrs["complete"] == 1
                assert_same(file["data/samples"][0], total)


def test_only_a_window_that_is_closed_during_a_run_ends_it():
    load_window()
    Gst = clrecords._gst.Gst
    windows = "t. ! recordscope ! testwindow name=w t. ! recordscope ! testwindow"
    line = f"{COUNTER} num-records=20 ! tee name=t {windows} t. ! queue ! {MAXIMA}"

    with clrecords.Pipeline(line) as pipeline:
        Path("absent").touch()
        with pytest.raises(clrecords.Error, match="No window"):
            pipeline.run()

        # This comes before the first record, while the pipeline is still starting.
        Path("absent").rename("close")
        with pytest.warns(clrecords.PipelineWarning, match="window was closed"):
            rows = pipeline.run()
        assert sum("window" in text for text in rows.warnings) == 1

        Path("close").unlink()
        window = pipeline._line.find("w")
        error = clrecords._gst.GLib.Error.new_literal(
            Gst.ResourceError.quark(), "No window", Gst.ResourceError.NOT_FOUND
        )
        window.post_message(Gst.Message.new_error(window, error, "Between two runs"))
        rows = pipeline.run()
        assert list(rows["max"]) == list(range(20)) and not rows.interrupted


def test_ctrl_c_in_a_streams_loop_lets_it_get_the_rest():
    parts = []
    for rows in clrecords.stream(f"{FAST} ! {RECORDED} ! {MAXIMA}"):
        if not parts:
            signal.raise_signal(signal.SIGINT)
        parts.append(rows)

    assert_counted(np.concatenate(parts))
    assert sum(map(len, parts)) == len(np.load("all.npy"))


def test_ctrl_c_warns_that_a_streams_input_was_not_finished():
    results = clrecords.stream(f"{FAST} num-records=1000000000000 ! {MAXIMA}")
    parts = [next(results)]
    signal.raise_signal(signal.SIGINT)
    with pytest.warns(clrecords.PipelineWarning, match="Ctrl-C"):
        parts.extend(results)
    assert_counted(np.concatenate(parts))


def test_a_second_ctrl_c_stops_a_run_that_cannot_end():
    require_elements("valve")
    line = f"{FAST} ! {MAXIMA} output=table ! valve"
    with clrecords.Pipeline(line) as pipeline:

        def close_the_valve():
            if pipeline.get("clanalyze", "stats")["records"] < 100000:
                return False
            pipeline._line.find("valve").props.drop = True
            press_ctrl_c_when(lambda: pipeline._runs[0].describe(None).interrupted)
            return True

        press_ctrl_c_when(close_the_valve)
        with pytest.warns(clrecords.PipelineWarning, match="without EOS"):
            with pytest.raises(clrecords.Interrupted) as stop:
                pipeline.run()
    assert_counted(stop.value.result)


@pytest.mark.parametrize("after_ctrl_c", [False, True])
def test_leaving_a_stream_finishes_the_other_branches(after_ctrl_c):
    for _ in clrecords.stream(f"{FAST} ! tee name=t t. ! queue ! {TOTAL} t. ! queue"):
        if after_ctrl_c:
            signal.raise_signal(signal.SIGINT)
        break
    assert Path("sum.raw").stat().st_size == 8 * 4
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_python_may_exit_with_a_stream_open():
    line = f"{FAST} ! tee name=t t. ! queue ! {TOTAL} t. ! queue"
    run_script(f"import clrecords; rows = clrecords.stream('{line}'); next(rows)")
    assert Path("sum.raw").stat().st_size == 8 * 4


# The surroundings.


@pytest.mark.parametrize("place", ["terminal", "notebook", "file"])
def test_progress_shows_where_someone_watches(place, capsys, monkeypatch):
    monkeypatch.setattr("clrecords._progress.DELAY", 0.05)
    monkeypatch.setattr("clrecords._progress.INTERVAL", 0.01)
    monkeypatch.setattr("sys.stderr.isatty", lambda: place == "terminal")
    if place == "notebook":
        monkeypatch.setitem(sys.modules, "ipykernel", None)

    clrecords.run(f"{COUNTER} num-records=300 records-per-buffer=10")
    text = capsys.readouterr().err
    assert (" of 300 records, 0:00:0" in text) == (place != "file")
    assert "\n" not in text and text.endswith(" \r") == (place != "file")


def test_a_missing_plugin_is_named():
    script = "import clrecords\ntry: clrecords.run('fakesrc')\n"
    script += "except clrecords.Error as error: print(error)"
    env = dict(GST_PLUGIN_PATH="", GST_PLUGIN_SYSTEM_PATH="", GST_REGISTRY="none.bin")
    assert b"GST_PLUGIN_PATH" in run_script(script, env).stdout


def test_a_forked_process_is_refused_and_does_not_hang():
    script = f"""
import clrecords, os
clrecords.run("{FILE}")
if os.fork() == 0:
    try: clrecords.run("{FILE}")
    except clrecords.Error as error: print(error, flush=True)
    os._exit(0)
os.wait()
"""
    assert b'"spawn"' in run_script(script).stdout
