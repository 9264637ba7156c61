"""directgmasrc with the simulated card, while nothing is lost."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.signal import find_peaks

import reference
from launcher import Run, attempt, launch
from streams import counter, random_records, read_csv

COUNTER = "directgmasrc card=sim length=100 card-options=signal=counter"


def capture(settings):
    run = launch(f"directgmasrc card=sim {settings} ! filesink location=out.raw")
    return run, np.fromfile("out.raw", "<i2")


@pytest.mark.parametrize("rate", [0, 5000])
@pytest.mark.parametrize("count", [1, 80, 161])
def test_it_ends_after_exactly_num_records(count, rate):
    run, samples = capture(
        f"card-options=signal=counter,rate={rate} length=7 channels=3 "
        f"num-records={count} backlog=1M"
    )
    assert_array_equal(samples, counter(range(count), 21).ravel())
    assert run.delivered == (count, 0)
    assert run.warnings == []


def test_the_defaults():
    run, samples = capture("num-records=3")
    assert samples.size == 3 * 30000
    pulses = samples.reshape(3, -1)
    assert (pulses.max(axis=1) > pulses.mean(axis=1) + 3 * pulses.std(axis=1)).all()
    assert "transport=host" in run.log


@pytest.mark.parametrize("signal", ["pulses", "still", "gammas", "ions"])
def test_the_seed_decides_the_records(signal):
    first, again, other = (
        capture(
            f"card-options=signal={signal},rate=0,seed={seed} length=500 "
            "num-records=50 backlog=1M"
        )[1]
        for seed in (1, 1, 2)
    )
    assert first.size == other.size == 50 * 500
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_gammas_have_their_lines_decay_and_pile_up_on_every_channel():
    _, samples = capture(
        "card-options=signal=gammas,rate=0 length=1001 channels=2 sample-rate=25e6 "
        "num-records=4000 backlog=8M"
    )
    x = samples.reshape(-1, 2, 1001) - 200.0
    steps = x.cumsum(axis=2) * -np.expm1(-1 / (439e-6 * 25e6))
    steps[..., 1:] = x[..., 1:] + steps[..., :-1]
    before, early, late = (
        steps[..., at:][..., :30].mean(axis=2) for at in (220, 300, 971)
    )
    single = (abs(before) < 4) & (abs(late - early) < 4)
    assert 0.03 < 1 - single.mean() < 0.06
    assert 3 < x[single][:, :250].std() < 3.5
    assert abs(np.corrcoef(late.T)[0, 1]) < 0.1

    for channel in range(2):
        energies = late[single[:, channel], channel] / 5
        for line in (511, 661.7, 1173.2, 1332.5, 1460.8, 2614.5):
            near = energies[abs(energies - line) < 3]
            assert len(near) > 40 and abs(near.mean() - line) < 0.5
        assert np.histogram(energies, 23, (50, 2350))[0].min() > 0


def test_ions_arrive_at_the_times_of_their_masses():
    _, samples = capture(
        "card-options=signal=ions,rate=0 length=1200 num-records=3000 backlog=8M"
    )
    mean = 200 - samples.reshape(-1, 1200).mean(axis=0)
    masses = np.array([18, 28, 32, 69, 131, 219, 264, 414])
    times = (np.sqrt(masses) + 1.7) / 21.3 * 1000
    assert abs(find_peaks(mean, prominence=3)[0] - times).max() < 0.7


def test_repeat_gives_the_first_records_again():
    once, again = (
        capture(
            f"card-options=signal=gammas,rate=0,slots=3,repeat={repeat} length=99 "
            "records-per-buffer=4 num-records=30 backlog=1M"
        )[1].reshape(30, 99)
        for repeat in ("false", "true")
    )
    assert_array_equal(again, once[np.arange(30) % 12])


@pytest.mark.parametrize("length", [6000, 6001, 49999])
def test_a_file_is_replayed_in_a_loop(length):
    x = random_records(np.random.default_rng(length), "S16LE", (7, length))
    x.tofile("in.raw")
    _, samples = capture(
        f"card-options=file=in.raw,rate=0,slots=3 length={length} num-records=40 "
        "records-per-buffer=3 backlog=4M"
    )
    assert_array_equal(samples, x[np.arange(40) % 7].ravel())


def test_a_quoted_option_may_hold_a_comma():
    np.arange(10, dtype="<i2").tofile("a,b.raw")
    _, samples = capture(
        r'card-options="file=\"a,b.raw\",rate=0" length=10 num-records=1 backlog=1M'
    )
    assert list(samples) == list(range(10))


def test_buffers_hold_whole_records_and_carry_their_numbers():
    run = launch(
        f"-v {COUNTER},rate=0 num-records=25 records-per-buffer=10 backlog=1M "
        "sample-rate=2.5e9 ! fakesink silent=false"
    )
    buffers = [line for line in run.log.splitlines() if "last-message = chain" in line]
    assert len(buffers) == 3
    for line, (first, end) in zip(buffers, [(0, 10), (10, 20), (20, 25)]):
        assert f"({200 * (end - first)} bytes" in line
        assert f"offset: {first}, offset_end: {end}" in line
        assert "pts: 0:" in line
    assert "sample-rate=(double)2500000000" in run.log


def test_no_slot_is_stale_after_many_laps_under_stalls():
    launch(
        f"{COUNTER},rate=0,slots=3 num-records=40000 records-per-buffer=37 "
        "backlog=32K ! tee name=t "
        "t. ! queue max-size-buffers=2 ! identity sleep-time=500 "
        "! filesink location=out.raw "
        "t. ! queue ! clanalyze measure=min,max ! filesink location=out.csv"
    )
    x = counter(range(40000), 100)
    assert_array_equal(np.fromfile("out.raw", "<i2"), x.ravel())
    reference.assert_table(read_csv("out.csv"), reference.measures(x, "min,max"))


def test_a_synchronising_sink_takes_live_rows():
    launch(
        f"{COUNTER},rate=2000 num-records=200 records-per-buffer=8 backlog=1M "
        "! clrecordaccum ! clanalyze ! filesink sync=true location=out.csv"
    )
    sums = reference.sums(counter(range(200), 100)).values
    reference.assert_table(read_csv("out.csv"), reference.measures(sums))


# The source keeps 50 slots of 10 records waiting, ahead of a slow reader.
BACKLOGGED = (
    f"{COUNTER},rate=0,slots=2 records-per-buffer=10 backlog=100000 "
    "! identity sleep-time=20000 ! clanalyze measure=min,max "
    "! filesink location=out.csv"
)


def assert_counter_rows():
    table = read_csv("out.csv")
    count = len(table["record"])
    expected = reference.measures(counter(range(count), 100), "min,max")
    reference.assert_table(table, expected)
    return count


@pytest.mark.parametrize("flag", ["-e", ""])
def test_ctrl_c_delivers_the_whole_backlog(flag):
    with Run(f"{flag} {BACKLOGGED}") as run:
        run.wait_for_lines("out.csv", 200)
        written = Path("out.csv").read_text().count("\n") - 1
        run.interrupt().assert_success()

    count = assert_counter_rows()
    assert count >= written + 250
    assert run.delivered == (count, 0)
    assert run.warnings == []


def test_ctrl_c_delivers_every_record_that_reached_the_device():
    with Run(BACKLOGGED, spy=True) as run:
        run.wait_for_lines("out.csv", 50)
        run.interrupt().assert_success()

    # The rest is the measures' settings.
    assert 0 <= run.calls["bytes_from_host"] - 200 * assert_counter_rows() < 2000
    assert run.leaks == {}


@pytest.mark.parametrize("flag", ["-e", ""])
def test_a_card_that_hardly_triggers_can_be_stopped(flag):
    line = (
        f"{flag} {COUNTER},rate=0.0001 backlog=1M ! clrecordaccum ! clanalyze "
        "measure=max ! filesink location=out.csv"
    )
    with Run(line) as run:
        run.wait_for_lines("out.csv", 1)
        run.interrupt()

    assert run.errors == []
    assert Path("out.csv").read_text() == "record,max\n"


def test_caps_that_are_not_the_cards_are_the_only_complaint():
    run = attempt(
        f"{COUNTER} backlog=1M ! application/x-records,length=16 "
        "! clanalyze measure=max ! fakesink"
    )
    (cause,) = run.causes
    assert cause.startswith("Downstream does not take the card's records")
