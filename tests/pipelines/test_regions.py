"""clanalyze with `regions`: each against its own baseline, alone and in batches."""

import re

import numpy as np
import pytest

from analyses import (
    analyse,
    analyse_across_losses,
    analyse_all,
    assert_cuts_do_not_matter,
    element,
    source,
)
from launcher import LOG_CAPS, launch, refusal
from streams import FORMATS, random_pulses, random_records

AMPLITUDES = "mean,std,min,max,argmin,argmax,rms,area,baseline,clipped(10,100)"
SHAPES = "centroid,position,cfd(0.3),rise(0.1,0.9),fwhm,i(3e7),q(3e7)"
FEW = [("a", 10, 20, "3:10+20:27"), ("b", 15, 31, 2.5), ("c", -3, 40, None)]

# Statistics are gathered on the device in blocks of this many records.
BLOCK = 2048


def noise(format, *shape):
    return random_records(np.random.default_rng(shape), format, shape)


def flanked(starts, widths):
    """Regions with a baseline window on each side."""
    return [
        (f"m{i}", a, a + n, f"{a - 9}:{a - 2}+{a + n + 2}:{a + n + 8}")
        for i, (a, n) in enumerate(zip(starts, widths))
    ]


def time_of_flight(count, length):
    rng = np.random.default_rng(count)
    return flanked(rng.integers(9, length - 28, count), rng.integers(5, 21, count))


@pytest.mark.parametrize("format", FORMATS)
def test_every_measure_of_regions_of_every_kind(format):
    cases = []
    for polarity in ("positive", "negative"):
        rng = np.random.default_rng(1)
        x, level, height = random_pulses(rng, format, (9, 1001), polarity)
        regions = [
            ("pulse", 300, 950, "0:101+-30:"),
            ("inside", 500, 700, level + 0.001 * height),
            ("twin", 500, 700, None),
            ("first", 0, 1, "1:4"),
            ("last", -1, 1001, "0:50+40:61"),
            ("all", 0, 1001, level - 0.001 * height),
            ("over its baseline", 590, 611, "580:621"),
        ]
        steps = f"crossing({height / 4}),count({height / 4})"
        settings = dict(measure=f"{AMPLITUDES},{SHAPES},{steps}", polarity=polarity)
        cases.append((x, dict(settings, regions=regions, baseline="100:201")))
    analyse_all(cases)


def test_the_columns_and_their_order():
    one, two = noise("S16LE", 3, 40), noise("S16LE", 3, 2, 40)
    settings = dict(measure="max", regions=FEW)
    tables = analyse_all(
        [(one, settings), (two, settings), (two, dict(settings, batch=2))]
    )
    assert [",".join(table) for table in tables] == [
        "record,region,max",
        "record,channel,region,max",
        "record,channel,region,records,max_mean,max_std,max_min,max_max",
    ]
    assert "".join(tables[1]["region"]) == "abc" * 6


def test_baseline_and_noise_are_those_of_the_whole_baseline():
    regions = [("own", 10, 20, "0:12+30:"), ("blank", 25, 30, None)]
    x = noise("S16LE", 5, 40)
    table = analyse(x, measure="baseline,noise", baseline="0:5", regions=regions)
    assert table["noise"][1] == pytest.approx(x[0, :5].std())


@pytest.mark.parametrize("dtype", ["<i4", "<f4"])
def test_two_hundred_regions_of_small_noise_on_a_large_baseline(dtype):
    x = np.random.default_rng(1).normal(3000000, 30, (20, 5000)).astype(dtype)
    regions = time_of_flight(200, 5000)
    settings = dict(regions=regions)
    analyse_all([(x, settings), (x, dict(settings, batch=16))])


@pytest.mark.parametrize("format", ["S16LE", "F32LE"])
def test_long_regions_beside_short_ones(format):
    x, _, _ = random_pulses(np.random.default_rng(2), format, (9, 100003))
    regions = [("long", 20001, -5, "0:20000"), ("short", 70000, 70009, "1:40000+-9:")]
    settings = dict(measure=f"{AMPLITUDES},noise,{SHAPES}", regions=regions)
    analyse_all([(x, settings), (x, dict(settings, batch=8))])


def test_the_most_regions():
    x = noise("S16LE", 9, 300)
    analyse(x, regions=time_of_flight(4096, 300), batch=8)


def test_maldi_peaks(data):
    x = np.load(data / "maldi-tof/records.npy")
    regions = flanked([464, 647, 1392], [25] * 3)
    settings = dict(measure=f"{AMPLITUDES},noise,{SHAPES}", regions=regions)
    tables = analyse_all([(x, dict(settings, batch=n)) for n in (None, 3)])
    assert tables[1]["argmax_mean"][:3] == pytest.approx([476, 659, 1404], abs=2)


@pytest.mark.parametrize(
    "format, channels, regions", [("S16LE", 2, FEW), ("F32LE", 1, None)]
)
def test_batches_below_at_and_above_a_block(format, channels, regions):
    x = noise(format, 3 * BLOCK + 700, channels, 40)
    settings = dict(regions=regions, baseline="0:7")
    cases = [(x, dict(settings, batch=n)) for n in (BLOCK - 1, BLOCK, BLOCK + 1, 5000)]
    cases += [(x[:100], dict(settings, batch=n)) for n in (7, 8, 10**9)]
    analyse_all(cases, blocksize=30011)


@pytest.mark.parametrize("format", ["S16LE", "F32LE"])
def test_a_batch_of_every_measure(format):
    x, _, height = random_pulses(np.random.default_rng(3), format, (300, 40))
    steps = f"crossing({height * 0.7}),count({height * 0.7})"
    measure = f"{AMPLITUDES},{SHAPES},{steps}"
    analyse(x, measure=measure, regions=FEW, baseline="0:7", batch=200)


@pytest.mark.parametrize("dtype", ["<i4", "<f4"])
def test_a_batch_keeps_a_small_spread_of_large_values(dtype):
    x = np.random.default_rng(4).normal(3000000, 30, (5000, 40)).astype(dtype)
    table = analyse(x, regions=FEW, batch=5000)
    assert table["mean_std"][2] == pytest.approx(
        x[:, -3:].mean(axis=1, dtype=float).std(), rel=1e-5
    )


def test_a_batch_skips_nan_and_keeps_infinity():
    x = noise("F32LE", 2 * BLOCK + 100, 40)
    x[0, 5] = x[:BLOCK, 30] = x[:, 39] = x[-1, 12] = np.nan
    x[BLOCK + 9, 29] = np.inf
    x[BLOCK + 500, 11] = -np.inf
    settings = dict(regions=FEW)
    analyse_all([(x, dict(settings, batch=n)) for n in (None, 100, BLOCK, 5000)])


@pytest.mark.parametrize("batch", [None, 100, BLOCK, 5000])
def test_the_file_is_the_same_however_the_input_is_cut(batch):
    x = noise("F32LE", 3 * BLOCK + 700 if batch else 500, 40)
    sizes = [x.nbytes, 997, BLOCK * x[0].nbytes - 1]
    assert_cuts_do_not_matter(x, sizes, regions=FEW, batch=batch)


def test_across_losses():
    all_settings = [dict(regions=FEW, batch=n) for n in (None, 300, BLOCK, 25000)]
    all_settings.append(dict(batch=5000))
    analyse_across_losses(noise("S16LE", 1009, 40), 60000, 470, all_settings)


@pytest.mark.parametrize("batch", [None, 8])
def test_no_records_give_a_header(batch):
    table = analyse(np.zeros((0, 40), "<i2"), regions=FEW, batch=batch)
    assert len(table["region"]) == 0


def test_a_table_indexes_the_regions_in_its_caps():
    x = noise("S16LE", 2, 40)
    sink = element(0, FEW, measure="argmax", output="table")
    run = launch(f"{source(0, x)} ! {sink}", env=LOG_CAPS)

    caps = run.caps_of("application/x-record-table")
    caps = re.sub(r'\(string\)|[\\" ]', "", caps)
    assert "columns=record:int64,region:int64,argmax:int64" in caps
    assert "regions=<a,b,c>" in caps
    assert np.fromfile("out0.csv", "<i8").reshape(-1, 3).tolist() == [
        [record, index, start % 40 + x[record, start:end].argmax()]
        for record in range(2)
        for index, (_, start, end, _) in enumerate(FEW)
    ]


@pytest.mark.parametrize(
    "measure, words",
    [
        ("mean,max[10:20]", "range"),
        ("max[0:40]", "range"),
        ("region=max", "region"),
        ("noise", "noise"),
    ],
)
def test_measures_that_do_not_go_with_these_regions(measure, words):
    x = noise("S16LE", 2, 40)
    assert words in refusal(f"{source(0, x)} ! {element(0, FEW, measure=measure)}")
