"""clrecordselect, and what follows it, against NumPy. Flushes, stops without EOS
and changes while playing are in tests/check/select.c."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cards
import gdp
import reference
from launcher import Run, attempt, launch, refusal, require_elements
from streams import card_source, counter, cut_source, file_source
from streams import read_csv, read_records

COUNT = 240
RNG = np.random.default_rng(1)
RECORDS = RNG.integers(-1000, 1000, (COUNT, 16)).astype("<i2")
TIMES = np.cumsum(RNG.random(COUNT))
PEAKS = RECORDS.max(axis=1)

# The level of `max` above which that share of the records is kept.
LEVELS = {"none": 1000, "few": 990, "some": 900, "all": -1000}
SOME = f'clrecordselect where="max>{LEVELS["some"]}"'
ALL = np.arange(COUNT)
CHOSEN = ALL[PEAKS > LEVELS["some"]]

# The start, the end, a chosen record, and one between two that are left out.
AMONG_LEFT_OUT = next(
    i for i in range(100, COUNT) if (PEAKS[i - 1:i + 2] <= LEVELS["some"]).all()
)
LOST = [0, 1, 2, CHOSEN[20], AMONG_LEFT_OUT, *range(COUNT - 5, COUNT)]

ROWS = "clanalyze measure=time,max ! filesink location=out.csv"
END = gdp.packet(gdp.CUSTOM, "GstRecordsEnd;")


def bound(name, record):
    return gdp.packet(gdp.CUSTOM, f"GstRecords{name}, record=(guint64){record};")


def source(numbers=ALL, cut=7, start=0):
    """A stream that announces all the records, and has only these."""
    data = gdp.buffers(RECORDS[numbers], start + numbers, TIMES[numbers], cut)
    return gdp.source(
        gdp.start(gdp.caps(RECORDS) + ",parsed=true")
        + bound("From", start)
        + data[:-len(END)]
        + bound("Until", start + COUNT)
        + END
    )


def missing(run):
    """The count in each element's warning."""
    found = (re.match(r"(\d+) record numbers were missing", w) for w in run.warnings)
    return [int(match[1]) for match in found if match]


def assert_rows(numbers, path="out.csv", start=0):
    table = read_csv(path)
    assert_array_equal(table["record"], start + numbers)
    assert_array_equal(table["time"], TIMES[numbers])
    assert_array_equal(table["max"], PEAKS[numbers])


CASES = pytest.mark.parametrize(
    "share, lost, cut",
    [
        ("none", [], 7),
        ("none", LOST, COUNT),
        ("all", [], 1),
        ("all", [], COUNT),
        ("few", [], 7),
        *(("some", LOST, cut) for cut in (1, 7, COUNT)),
    ],
    ids=lambda value: f"{len(value)}-lost" if isinstance(value, list) else None,
)


@CASES
def test_sums_batches_and_times_after_a_selection(share, lost, cut):
    arrived = np.setdiff1d(ALL, lost)
    kept = arrived[PEAKS[arrived] > LEVELS[share]]
    dense = np.searchsorted(np.union1d(kept, lost), kept)
    x = RECORDS[kept]

    run = launch(
        f'{source(arrived, cut)} ! clrecordselect where="max>{LEVELS[share]}" '
        "! tee name=t t. ! queue ! filesink location=kept.raw "
        f"t. ! queue ! {ROWS} "
        "t. ! queue ! clanalyze measure=max batch=25 ! filesink location=batches.csv "
        "t. ! queue ! clrecordaccum records=3 ! filesink location=sums.raw "
        "t. ! queue ! clrecordaccum records=0 average=true ! filesink location=mean.raw"
    )
    assert missing(run) == [len(lost)] * (5 if lost else 0)
    assert f"where kept {len(kept)} of {len(arrived)} records" in run.log
    assert_array_equal(read_records("kept.raw", x, "S16LE"), x)
    assert_rows(kept)
    reference.assert_close(
        read_records("sums.raw", x), reference.sums(x, 3, numbers=dense)
    )
    if len(kept) == 0:
        assert len(read_csv("batches.csv")["record"]) == 0
        assert Path("mean.raw").read_bytes() == b""
        return
    reference.assert_table(
        read_csv("batches.csv"), reference.measures(x, "max", batch=25, numbers=kept)
    )
    mean = reference.sums(x, 0, average=True)
    reference.assert_close(read_records("mean.raw", x), mean)


@CASES
def test_settings_stay_aligned(share, lost, cut):
    arrived = np.setdiff1d(ALL, lost)
    kept = arrived[PEAKS[arrived] > LEVELS[share]]
    launch(
        f'{source(arrived, cut)} ! clrecordselect where="max>{LEVELS[share]}" '
        "! tee name=t t. ! queue ! clanalyze measure=max cycle=5 batch=60 "
        "! filesink location=batches.csv "
        "t. ! queue ! clrecordaccum cycle=5 records=0 average=true "
        "! filesink location=means.raw "
        "t. ! queue ! clrecordaccum cycle=5 records=4 "
        "! clanalyze measure=max ! filesink location=blocks.csv"
    )

    def groups(size):
        """The kept records of each setting in each block of that size."""
        keys = kept // size * 5 + kept % 5
        return {key: kept[keys == key] for key in np.unique(keys)}

    batches, table = groups(60), read_csv("batches.csv")
    assert_array_equal(table["setting"], [key % 5 for key in batches])
    assert_array_equal(table["records"], list(map(len, batches.values())))
    assert_allclose(table["max_mean"], [PEAKS[i].mean() for i in batches.values()])

    totals = groups(COUNT)
    means = [
        RECORDS[totals[i]].mean(axis=0) if i in totals else np.full(16, np.nan)
        for i in range(5 if totals else 0)
    ]
    means = np.reshape(means, (-1, 16))
    assert_allclose(read_records("means.raw", RECORDS), means, 1e-6)

    # A sum that comes is right, and only those near a loss may be left out.
    blocks, table = groups(20), read_csv("blocks.csv")
    near = {(number // 20 + i) for number in lost for i in (-1, 0, 1)}
    assert {key for key in blocks if key // 5 not in near} <= set(table["record"])
    assert not {number // 20 for number in lost} & set(table["record"] // 5)
    sums = [RECORDS[blocks.get(key, [])].sum(axis=0) for key in table["record"]]
    assert_array_equal(table["max"], [total.max() for total in sums])


@pytest.mark.parametrize("device", ["gpu", "no-doubles"])
def test_a_condition_over_channels_numbers_and_times(device):
    x = RECORDS.reshape(COUNT, 2, 8)
    below = x[:, 1, :2].mean(axis=1) - x[:, 1].min(axis=1)
    quiet = x[:, 0].std(axis=1) < 600
    kept = ALL[(below > 700) & quiet & (ALL % 7 != 2) & (TIMES > 9)]
    launch(
        f"{gdp.source(gdp.stream(x, times=TIMES, cut=50))} ! clrecordselect "
        'baseline=0:2 polarity=negative where="max@1>700 and std@0<600 '
        'and record%7!=2 and time>9" ! filesink location=kept.raw',
        spy=True,
        env={"CL_SPY_DEVICE": device},
    )
    assert 10 < len(kept) < COUNT / 2
    assert_array_equal(read_records("kept.raw", x, "S16LE"), x[kept])


@pytest.mark.parametrize(
    "element, words",
    [
        ("clrecordselect", "where is not set"),
        ('clrecordselect where="mxa@0>1"', "max"),
        ('clrecordselect where="max>1"', "@0"),
        ('clrecordselect where="max@2>1"', "channel"),
        ('clrecordselect where="max@0>1" ! application/x-records,length=3', "caps"),
    ],
)
def test_mistakes(element, words):
    line = f"{file_source(RECORDS.reshape(COUNT, 2, 8))} ! {element} ! fakesink"
    assert words in refusal(line)


def test_the_output_is_numbered_from_0_and_jumps_by_each_loss():
    require_elements("gdppay")
    start = 2**40 + 1
    kept = np.setdiff1d(CHOSEN, LOST)
    launch(
        f"{source(np.setdiff1d(ALL, LOST), start=start)} ! {SOME} "
        "! gdppay ! filesink location=kept.gdp"
    )
    offsets, samples, times = gdp.read("kept.gdp")
    assert_array_equal(offsets, np.searchsorted(np.union1d(kept, LOST), kept))
    assert samples == RECORDS[kept].tobytes()
    assert_array_equal(times, TIMES[kept])

    run = launch(f"filesrc location=kept.gdp ! gdpdepay ! {ROWS}")
    assert missing(run) == [len(LOST)]
    assert_rows(kept, start=start)


def test_a_second_selection_keeps_the_first_numbers():
    arrived = np.setdiff1d(ALL, LOST)
    run = launch(
        f'{source(arrived)} ! {SOME} ! queue ! clrecordselect where="max>970" ! {ROWS}'
    )
    assert missing(run) == [len(LOST)] * 3
    assert_rows(arrived[PEAKS[arrived] > 970])


def test_a_loss_after_the_selection_is_counted():
    run = launch(
        f"{source()} ! {SOME} ! queue leaky=downstream max-size-buffers=1 "
        f"! identity sleep-time=50000 ! {ROWS}"
    )
    assert sum(missing(run)) == len(CHOSEN) - len(read_csv("out.csv")["record"])


def test_a_late_client_of_a_selection_counts_the_buffer_whose_numbers_it_missed():
    """A TCP server starts a client at a buffer, after the events that go with it."""
    numbers = CHOSEN[12:20].astype("<u8").tobytes().hex()
    late = gdp.source(
        gdp.start(gdp.caps(RECORDS) + ",parsed=true,selected=true")
        + gdp.packet(gdp.BUFFER, RECORDS[CHOSEN[10:12]].tobytes(), 10, 12)
        + gdp.packet(
            gdp.CUSTOM,
            f"GstRecordsAhead, first=(guint64)12, numbers=(buffer){numbers};",
        )
        + bound("From", 0)
        + gdp.packet(gdp.BUFFER, RECORDS[CHOSEN[12:20]].tobytes(), 12, 20)
        + END
    )
    run = launch(f"{late} ! clanalyze measure=max ! filesink location=out.csv")
    assert missing(run) == [12]
    assert_array_equal(read_csv("out.csv")["record"], CHOSEN[12:20])


def test_a_late_client_that_selects_counts_the_records_before_it():
    late = gdp.source(
        gdp.start(gdp.caps(RECORDS) + ",parsed=true")
        + gdp.buffers(RECORDS[60:70], ALL[60:70], TIMES[60:70])[:-len(END)]
        + bound("From", 0)
        + gdp.buffers(RECORDS[70:], ALL[70:], TIMES[70:])
    )
    assert missing(launch(f"{late} ! {SOME} ! {ROWS}")) == [60, 60]
    assert_rows(CHOSEN[CHOSEN >= 60])


def test_selected_records_without_their_numbers_are_refused():
    bare = f"{file_source(RECORDS)},selected=true"
    assert "leave out selected" in refusal(f"{bare} ! {ROWS}")

    caps = gdp.caps(RECORDS) + ",parsed=true,selected=true"
    stripped = gdp.source(gdp.start(caps) + gdp.buffers(RECORDS, cut=100))
    assert "lack their numbers from before" in refusal(f"{stripped} ! {ROWS}")
    # The sink writes the header only if it plays before that error.
    assert Path("out.csv").read_text() in ("", "record,time,max\n")


def test_sums_of_selected_records_have_numbers_of_their_own():
    launch(f"{source()} ! {SOME} ! clrecordaccum records=4 ! {ROWS}")
    table = read_csv("out.csv")
    assert_array_equal(table["record"], range(len(CHOSEN) // 4))
    assert_array_equal(table["time"], TIMES[CHOSEN[: len(CHOSEN) // 4 * 4: 4]])


def test_npyenc_warns_of_the_numbers_and_of_nothing_else():
    np.save("in.npy", RECORDS)
    run = launch(
        f"filesrc location=in.npy ! recordparse first-record=33 ! {SOME} "
        "! npyenc ! filesink location=out.npy"
    )
    (warning,) = run.warnings
    assert "cannot keep their original numbers" in warning
    assert_array_equal(np.load("out.npy"), RECORDS[CHOSEN[CHOSEN >= 33]])


def test_npyenc_ends_at_a_loss_among_the_records_left_out():
    line = f"{source(np.delete(ALL, AMONG_LEFT_OUT))} ! {SOME}"
    error = refusal(f"{line} ! npyenc ! filesink location=o.npy")
    assert "1 record is missing" in error
    assert_array_equal(np.load("o.npy"), RECORDS[CHOSEN[CHOSEN < AMONG_LEFT_OUT]])


def test_exact_sums_are_measured_and_passed_on():
    """Floats cannot tell these sums apart, and the sums of sums are not even the
    floats that are nearest to them."""
    x = (2**30 + RNG.integers(0, 400, (COUNT, 16))).astype("<i4")
    sums = x.reshape(-1, 6, 16).sum(axis=1, dtype=np.int64)
    level = int(np.median(sums.max(axis=1)))
    kept = np.flatnonzero(sums.max(axis=1) > level)

    launch(
        f"{file_source(x)} ! clrecordaccum records=2 ! clrecordaccum records=3 "
        "! tee name=all all. ! queue ! filesink location=all.raw "
        f'all. ! queue ! clrecordselect where="max>{level}" ! tee name=t '
        "t. ! queue ! filesink location=kept.raw "
        "t. ! queue ! clanalyze measure=max ! filesink location=out.csv"
    )
    table, floats = read_csv("out.csv"), read_records("all.raw", x)
    assert_array_equal(table["record"], kept)
    assert_array_equal(table["max"], sums[kept].max(axis=1))
    assert (floats[kept] != sums[kept].astype("<f4")).any()
    assert_array_equal(read_records("kept.raw", x), floats[kept])


@pytest.mark.parametrize("layer", [dict(spy=True), dict(model="")], ids=["spy", "amd"])
def test_a_card_or_a_large_file(layer):
    """A CPU device reads the file's large buffers in place."""
    x = np.tile(RECORDS, (300, 1))
    feed = file_source(x) if "spy" in layer else card_source(x, per_buffer=1000)
    run = launch(f"{feed} ! {SOME} ! filesink location=kept.raw", **layer)
    assert_array_equal(
        read_records("kept.raw", x, "S16LE"), np.tile(RECORDS[CHOSEN], (300, 1))
    )
    assert run.leaks == {}


def test_no_record_comes_back_to_the_host():
    x = np.tile(RECORDS, (1, 1000))
    run = launch(f"{card_source(x, per_buffer=8)} ! {SOME} ! fakesink", spy=True)
    assert 0 < run.calls["bytes_to_host"] < x[0].nbytes
    assert 0 <= run.calls["bytes_from_host"] - x.nbytes < 2 * x[0].nbytes


@pytest.mark.parametrize(
    "card", [cards.Card("bus"), cards.Card("bus", "host")], ids=str
)
def test_zero_copy_slots_go_back_to_the_card(card):
    cards.run_without_loss(
        card,
        8001,
        f'clrecordselect where="max>999" ! {cards.TO_FILE}',
        lambda numbers: cards.assert_file_holds(numbers[1000:]),
        options="slots=2",
        more="zero-copy=true",
        slot=400,
    )


@pytest.mark.parametrize(
    "call",
    [
        "clBuildProgram:2",
        "clEnqueueNDRangeKernel:1",
        "clEnqueueNDRangeKernel:60+",
        "clEnqueueWriteBuffer:50",
        "clEnqueueReadBuffer:20",
        "clFlush:55",
    ],
)
def test_a_failing_driver_leaves_only_right_records(call):
    line = f"{cut_source(RECORDS, 224)} ! {SOME} ! filesink location=kept.raw"
    run = attempt(line, fail=call, excused="assertion 'mem != NULL' failed")
    assert run.status != 0
    assert "CL_OUT_OF_RESOURCES" in run.errors[0]
    assert run.leaks == {}
    x = read_records("kept.raw", RECORDS, "S16LE")
    assert_array_equal(x, RECORDS[CHOSEN[: len(x)]])


def test_an_error_upstream_comes_after_the_kept_records():
    Path("cut.raw").write_bytes(RECORDS.tobytes()[:-1])
    line = f"filesrc location=cut.raw ! {gdp.caps(RECORDS)} ! {SOME}"
    assert "truncated" in refusal(f"{line} ! queue ! filesink location=kept.raw")
    assert_array_equal(
        read_records("kept.raw", RECORDS, "S16LE"), RECORDS[CHOSEN[CHOSEN < COUNT - 1]]
    )


def test_ctrl_c_keeps_every_selected_record():
    with Run(
        "directgmasrc card=sim card-options=signal=counter,rate=2000 length=16 "
        'backlog=1M ! clrecordselect where="max>99" ! filesink location=kept.raw'
    ) as run:
        kept = Path("kept.raw")
        run.wait_until(lambda: kept.exists() and kept.stat().st_size, "was a record")
        assert run.interrupt().assert_success().warnings == []
    x = counter(range(run.delivered[0]), 16)
    assert_array_equal(read_records("kept.raw", x, "S16LE"), x[x[:, 0] > 99])
