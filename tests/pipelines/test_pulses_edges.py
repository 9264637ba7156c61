"""The pulse measures where their definitions bite, and their errors."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

from analyses import analyse, analyse_all, source
from launcher import launch, refusal
from streams import FORMATS, file_source, random_pulses

NAN = np.nan
SHAPE = "centroid,position,crossing(4),count(4),cfd(0.5),rise(0.25,1),fwhm"

# Each record, and its values of SHAPE.
KNOWN = [
    ([0, 0, 0, 0, 0, 0], [NAN, 0, NAN, 0, NAN, NAN, NAN]),
    ([5, 5, 5, 5, 5, 5], [2.5, 0, NAN, 0, NAN, NAN, NAN]),
    ([0, 0, 8, 0, 0, 0], [2, 2, 1.5, 1, 1.5, 0.75, 1]),
    ([8, 0, 0, 0, 0, 0], [0, 0, NAN, 0, NAN, NAN, NAN]),
    ([0, 0, 0, 0, 0, 8], [5, 5, 4.5, 1, 4.5, 0.75, NAN]),
    ([0, 4, 4, 8, 4, 0], [2.6, 3, 1, 1, 1, 2.5, 3]),
    ([0, 8, 8, 8, 0, 0], [2, 1.5, 0.5, 1, 0.5, 0.75, 3]),
    ([0, 6, 0, 8, 0, 6], [3, 3, 2 / 3, 3, 2.5, 0.75, 1]),
    ([0, 8, 0, 0, 8, 0], [2.5, 1, 0.5, 2, 0.5, 0.75, 1]),
    ([4, 4, 8, 4, 4, 4], [17 / 7, 2, NAN, 0, NAN, NAN, NAN]),
    ([0, 3, -3, 0, 0, 0], [NAN, 5 / 6, NAN, 0, 0.5, 0.75, 0.75]),
    ([-8, -4, -2, -4, -8, -6], [2.5625, 2, NAN, 0, NAN, NAN, NAN]),
]


def both_ways(y, format, level, **settings):
    """Cases that show `y` to the measures through either polarity."""
    return [
        (
            (level + sign * np.array(y)).astype(FORMATS[format]),
            dict(settings, baseline=level, polarity=polarity),
        )
        for sign, polarity in [(1, "positive"), (-1, "negative")]
    ]


@pytest.mark.parametrize("format", FORMATS)
def test_flat_records_edges_and_plateaus(format):
    records, values = zip(*KNOWN)
    for table in analyse_all(both_ways(records, format, 100, measure=SHAPE)):
        assert_allclose(np.transpose(list(table.values())[1:]), values, atol=1e-6)


@pytest.mark.parametrize("format", ["S16LE", "F32LE"])
def test_every_short_record_of_four_values(format):
    y = list(itertools.product([-2, 0, 4, 8], repeat=5))
    inner = ",a=position[1:4],b=count(4)[1:4],c=cfd(0.5)[1:],d=fwhm[:4]"
    analyse_all(both_ways(y, format, 100, measure=SHAPE + inner))


@pytest.mark.parametrize("format", ["S16LE", "F32LE"])
def test_samples_exactly_at_a_level_over_a_measured_baseline(format):
    """Sums are whole numbers in floats, and meet their levels as often."""
    x = np.random.default_rng(2).integers(0, 12, (600, 30)) + 3000
    measure = "count(2),crossing(-1),cfd(0.25),rise(0.4,0.7),fwhm,centroid[9:]"
    analyse(x.astype(FORMATS[format]), measure=measure, baseline="0:3+-3:")


@pytest.mark.parametrize("format", ["S16LE", "F32LE"])
def test_an_area_of_zero_over_a_measured_baseline_has_no_centroid(format):
    x = np.random.default_rng(3).integers(0, 1000, (300, 49))
    x[:20] = np.arange(20)[:, None]
    table = analyse(x.astype(FORMATS[format]), measure=SHAPE, baseline="0:49")
    assert np.isnan(table["centroid"]).all()


def test_flat_floats_over_a_measured_baseline_have_no_shape():
    x = np.random.default_rng(4).normal(0, 1000, (50, 1)).astype("<f4").repeat(1501, 1)
    table = analyse(x, measure=SHAPE, baseline="0:7+100:333")
    assert np.isnan([table["centroid"], table["cfd"], table["fwhm"]]).all()


def test_a_small_pulse_at_the_end_of_the_longest_record_of_the_largest_samples():
    x = np.full((1, 2**24), 2**31 - 9, "<i4")
    x[0, -5:-2] += np.array([2, 8, 5], "<i4")
    table = analyse(x, 2**26, measure=SHAPE, baseline="0:1000")
    assert table["centroid"] == pytest.approx([2**24 - 3.8], abs=0.01)


@pytest.mark.parametrize("format", ["S16LE", "F32LE"])
def test_a_step_is_found_wherever_it_is(format):
    """The kernels cut a record at powers of two, and at the ends of ranges."""
    length = 66000
    places = [2**k + d for k in range(2, 17) for d in (-1, 0, 1)] + [length - 1]
    spikes = np.zeros((len(places), length))
    spikes[range(len(places)), places] = 8
    plateaus = 5.0 * (np.arange(length) >= np.array(places)[:, None] // 2)
    plateaus[:, -1] = 0
    y = np.concatenate([spikes, np.maximum(plateaus, spikes)[::2]])
    measure = SHAPE + ",a=count(4)[1024:],b=crossing(4)[:32768]"
    analyse(y.astype(FORMATS[format]), measure=measure)


def test_every_other_sample_can_be_a_step():
    x = np.tile(np.array([0, 8], "<i2"), (2, 70000))
    x[1] = 8 - x[1]
    assert list(analyse(x, measure=SHAPE)["count"]) == [70000, 69999]


@pytest.mark.parametrize("format", ["S16LE", "F32LE"])
def test_a_level_that_doubles_would_round_past_a_sample(format):
    assert 0.07 * 100 > 7
    y = [[0, 7, 7, 7, 100, 0]]
    for table in analyse_all(both_ways(y, format, 0, measure="cfd(0.07)")):
        assert table["cfd"] == pytest.approx([1])


def test_levels_between_neighbouring_samples():
    big = np.array([[0, 1, 2, 1, 2, 3]]) + 2**31 - 4
    fine = np.array([[0, 0.1, 0, 0.1, 0.2, 0]], "<f4")
    tables = analyse_all(
        [
            (big.astype("<i4"), dict(measure=f"count({2**31 - 2.5}),position")),
            (fine, dict(measure="count(0.1),above=count(0.100000002)")),
        ]
    )
    assert [tables[0]["count"], tables[1]["count"], tables[1]["above"]] == [2, 2, 1]


def test_every_short_record_with_nan_and_infinity():
    y = list(itertools.product([-np.inf, 0, 8, np.inf, NAN], repeat=4))
    analyse_all(both_ways(y, "F32LE", 1, measure=SHAPE))


@pytest.mark.parametrize("baseline", [0.25, "0:100"])
def test_a_nan_spoils_only_what_sees_it(baseline):
    x, _, _ = random_pulses(np.random.default_rng(1), "F32LE", (6, 1501))
    x[0, 50] = x[1, 200] = x[2, -1] = x[3, x[3].argmax()] = x[4] = NAN
    names = "centroid position count(1) crossing(1) cfd(0.5) fwhm i(1e7) q(1e7)".split()
    clean = [f"clean{i}={name}[201:-1]" for i, name in enumerate(names)]
    analyse(x, measure=",".join(names + clean), baseline=baseline)


def test_count_is_an_integer_in_a_table():
    x = np.array([[0, 8, 0, 8]], "<i2")
    launch(
        f"{file_source(x)} ! clanalyze measure=count(4),crossing(4) output=table "
        '! application/x-record-table,columns="record:int64,count:int64,'
        'crossing:float64" ! filesink location=out.bin'
    )
    assert np.fromfile("out.bin", "<i8,<i8,<f8").tolist() == [(0, 2, 0.5)]


@pytest.mark.parametrize(
    "measure",
    "crossing count() cfd rise i q rise(0.5) fwhm(0.5) cfd(0) cfd(-0.5) cfd(50) "
    "rise(0,0.9) rise(10,90) rise(0.9,0.1) rise(0.5,0.5)".split(),
)
def test_wrong_arguments_are_refused(measure):
    x = np.zeros((1, 10), "<i2")
    error = refusal(f'{source(0, x)} ! clanalyze measure="{measure}" ! fakesink')
    assert "measure" in error and measure.split("(")[0] in error


@pytest.mark.parametrize("name", ["i", "q"])
def test_a_frequency_needs_a_sample_rate(name):
    x = np.zeros((1, 10), "<i2")
    error = refusal(f"{file_source(x)} ! clanalyze measure={name}(1e6) ! fakesink")
    assert "sample-rate" in error
