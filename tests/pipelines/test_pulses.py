"""clanalyze's pulse measures, on random pulses and on real ones."""

import numpy as np
import pytest

from analyses import (
    analyse,
    analyse_across_losses,
    analyse_all,
    assert_cuts_do_not_matter,
)
from streams import FORMATS, random_pulses, random_records

POLARITIES = ["positive", "negative"]


def every_measure(level, span="", suffix="", hz=12.3e6):
    measures = (
        f"centroid position crossing({level}) count({level}) cfd(0.3) "
        f"rise(0.1,0.9) fwhm i({hz}) q({hz}) max"
    )
    return ",".join(
        f"{text.split('(')[0]}{suffix}={text}{span}" for text in measures.split()
    )


def pulses(format, *shape, polarity="positive"):
    return random_pulses(np.random.default_rng(shape), format, shape, polarity)


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_polarity_and_kind_of_baseline(format):
    cases = []
    for polarity in POLARITIES:
        x, level, height = pulses(format, 20, 1501, polarity=polarity)
        for baseline in (level + 0.001 * height, "0:200+-7:"):
            settings = dict(baseline=baseline, polarity=polarity)
            cases.append((x, dict(settings, measure=every_measure(height / 4))))

    for table in analyse_all(cases):
        assert all(np.isfinite(column).all() for column in table.values())


@pytest.mark.parametrize("format", ["U8", "S32LE", "F32LE"])
def test_samples_from_the_whole_range_of_a_format(format):
    x = random_records(np.random.default_rng(1), format, (20, 1501))
    measure = every_measure(20.5) + ",never=count(1e12),always=crossing(-1e12)"
    analyse_all(
        [(x, dict(measure=measure, baseline=99.25, polarity=p)) for p in POLARITIES]
    )


@pytest.mark.parametrize(
    "format, lengths",
    [("S16LE", (1, 2, 17, 128, 4097, 32769)), ("F32LE", (1, 3, 63, 32768, 100003))],
)
def test_lengths(format, lengths):
    cases = []
    for length in lengths:
        x, level, height = pulses(format, 7, length)
        cases.append((x, dict(measure=every_measure(height / 4), baseline=level)))
    analyse_all(cases)


@pytest.mark.parametrize("format", ["S16LE", "F32LE"])
def test_a_range_limits_all_that_a_pulse_measure_sees(format):
    x, _, height = pulses(format, 30, 1001)
    spans = ["[:600]", "[600:]", "[-450:-333]", "[599:601]", "[-1:]", "[3:300]", ""]
    measure = ",".join(
        every_measure(height / 4, span, i) for i, span in enumerate(spans)
    )
    analyse(x, measure=measure, baseline="0:101")


def test_each_channel_has_its_own_pulse():
    x, _, height = pulses("S16LE", 6, 3, 1501)
    analyse(x, measure=every_measure(height / 4), baseline="0:200")


@pytest.mark.parametrize("dtype", ["<i4", "<f4"])
def test_small_pulses_on_a_large_baseline(dtype):
    y, level, _ = pulses("S16LE", 6, 50000)
    x = (3000000 + (y - level) / 14).astype(dtype)
    assert x[:, :5000].std(dtype=float) == pytest.approx(30, abs=1)
    measure = every_measure(500.3) + "," + every_measure(10.3, "[5000:9000]", "_quiet")
    analyse_all(
        [(x, dict(measure=measure, baseline=b)) for b in (3000000.1, "0:10001")]
    )


@pytest.mark.parametrize("scale", [1e-25, 1e29])
def test_tiny_and_huge_floats(scale):
    x, _, height = pulses("F32LE", 6, 1501)
    x = (x * scale).astype("<f4")
    analyse(x, measure=every_measure(scale * height / 4), baseline="0:200")


@pytest.mark.parametrize("format", ["S16LE", "F32LE"])
def test_a_tone_keeps_its_phase_to_the_end_of_a_long_record(format):
    rate, hz = 2.5e9, 987654321.125
    t = np.arange(2**20 + 3) / rate
    x = (20000 * np.cos(2 * np.pi * hz * t + np.array([[0.5], [-2]]))).round()
    measure = (
        f"i({hz}),q({hz}),late_i=i({hz})[-5000:],late_q=q({hz})[-5000:],"
        f"dc=i(0),dc_q=q(0),nyquist=i({rate / 2}),slow=q(0.5),off=i({hz + 1000})"
    )
    table = analyse(x.astype(FORMATS[format]), rate=rate, measure=measure, baseline=3)

    tone = table["i"] + 1j * table["q"]
    assert abs(tone) == pytest.approx(20000, rel=1e-4)
    assert np.angle(tone) == pytest.approx([0.5, -2], abs=1e-4)


@pytest.mark.parametrize("batch", [None, 50])
def test_the_file_is_the_same_however_the_input_is_cut(batch):
    x, _, height = pulses("F32LE", 120, 2, 301)
    assert_cuts_do_not_matter(
        x,
        [x.nbytes, 997, 7 * x[0].nbytes],
        measure=every_measure(height / 4),
        baseline="0:50",
        batch=batch,
    )


def test_a_batch_skips_records_without_a_crossing():
    x, level, height = pulses("S16LE", 250, 64)
    x[100:200] = level
    settings = dict(measure=every_measure(0.7 * height + 0.5), baseline=level)
    tables = analyse_all([(x, dict(settings, batch=n)) for n in (7, 100)], 3001)
    assert list(np.isnan(tables[1]["crossing_mean"])) == [False, True, False]


def test_across_losses():
    x, _, height = pulses("S16LE", 101, 301)
    settings = dict(measure=every_measure(height / 4), baseline="0:50")
    analyse_across_losses(x, 3000, 20, [settings, dict(settings, batch=33)])


def read_real(data, name):
    def skip_headers(path, dtype, header, length, offset=0):
        samples = np.fromfile(data / name / path, dtype, offset=offset)
        return samples.reshape(-1, header + length)[:, header:].copy()

    if name == "radar":
        return skip_headers("XLINE00.DT1", "<i2", 64, 1500)
    if name == "lecroy":
        return skip_headers("pulse_sequence.trc", "<i2", 0, 502, offset=677)
    if name == "wavedump":
        return skip_headers("one_channel_WD1.dat", "<u2", 12, 130)[:2000]
    return np.load(data / name / "records.npy")


@pytest.mark.parametrize(
    "name, rate, baseline, polarity, level",
    [
        ("xray-pulses", 1 / 5.12e-6, "0:512", "positive", 1000),
        ("maldi-tof", 5e8, "-1000:", "positive", 3000),
        ("radar", 1.25e9, "-300:", "negative", 2000),
        ("lecroy", 1e9, "0:100", "positive", 5000),
        ("wavedump", 5e8, "0:40", "negative", 3),
        ("ultrasound", 2.5e7, 0, "positive", 20),
    ],
)
def test_real_records(data, name, rate, baseline, polarity, level):
    table = analyse(
        read_real(data, name),
        rate=rate,
        measure=every_measure(level, hz=rate / 5.3),
        baseline=baseline,
        polarity=polarity,
    )
    assert np.isfinite(table["crossing"]).any() and np.isfinite(table["fwhm"]).any()
