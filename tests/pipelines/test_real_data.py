"""Records from real instruments, against their owners' results and NumPy's."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import reference
from launcher import launch
from streams import card_source, file_source, read_csv, read_records


@pytest.fixture
def radar(data):
    rows = np.fromfile(data / "radar/XLINE00.DT1", "<i2").reshape(531, 64 + 1500)
    records = rows[:, 64:].copy()
    assert records.sum(dtype=np.int64) == -119481918
    return records


def test_xray_pulses_give_all_six_of_nists_results(data):
    records = np.load(data / "xray-pulses/records.npy")
    nist = np.load(data / "xray-pulses/regress_ds0.npz")
    launch(
        f"{file_source(records)} ! clanalyze baseline=0:512 "
        "measure=baseline,noise,argmax,max,mean[514:],rms[514:] "
        "! filesink location=out.csv"
    )
    table = read_csv("out.csv")

    assert_array_equal(table["record"], np.arange(300))
    assert_array_equal(table["argmax"], nist["p_peak_index"])
    # NIST subtracts a baseline that is rounded to a whole code.
    peak = table["max"] + table["baseline"] - np.floor(table["baseline"] + 0.5)
    assert_allclose(peak, nist["p_peak_value"], rtol=0, atol=0.01)
    assert_allclose(table["baseline"], nist["p_pretrig_mean"], rtol=1e-6)
    assert_allclose(table["noise"], nist["p_pretrig_rms"], rtol=1e-5)
    assert_allclose(table["mean"], nist["p_pulse_average"], rtol=1e-5)
    assert_allclose(table["rms"], nist["p_pulse_rms"], rtol=1e-5)


@pytest.mark.parametrize("count, step", [(2, 2), (4, 4), (16, 1), (0, 0)])
def test_radar_sums_are_exact(radar, count, step):
    launch(
        f"{file_source(radar)} ! clrecordaccum records={count} step={step} "
        "! filesink location=out.raw"
    )
    expected = reference.sums(radar, count, step).values
    assert abs(expected).max() > 32768
    assert_array_equal(read_records("out.raw", radar), expected)


def test_maldi_replicates_sum_exactly(data):
    records = np.load(data / "maldi-tof/records.npy")
    launch(
        f"{file_source(records)} ! clrecordaccum records=3 ! filesink location=out.raw"
    )
    sums = read_records("out.raw", records)

    assert_array_equal(sums, records.reshape(32, 3, -1).sum(axis=1, dtype=np.int64))
    assert_array_equal(sums[0, [476, 659, 1404]], [74921, 26579, 24009])


def test_the_main_job_gives_one_file_from_card_and_from_disk(radar):
    job = "clrecordaccum records=4 ! clanalyze ! filesink location="
    launch(f"{card_source(radar)} ! {job}card.csv")
    launch(f"{file_source(radar, blocksize=4096)} ! {job}disk.csv")

    assert Path("card.csv").read_bytes() == Path("disk.csv").read_bytes()
    expected = reference.measures(reference.sums(radar, 4).values)
    reference.assert_table(read_csv("card.csv"), expected)


def test_ultrasound_reaches_both_rails(data):
    records = np.load(data / "ultrasound/records.npy")
    launch(
        f"{file_source(records)} ! clanalyze measure=clipped,area "
        "! filesink location=out.csv"
    )
    table = read_csv("out.csv")

    assert_array_equal(table["clipped"], np.isin(records, [-128, 127]).sum(axis=1))
    assert table["clipped"].any()
    assert table["area"].sum() == pytest.approx(-1082477, abs=1)
