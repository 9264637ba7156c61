"""Each step of clrecordfilter, and chains of them, against SciPy.

Each variant of a kernel takes about a second to build, so the cases share few of them.
KERNEL_TESTS=all tries many more lengths and random chains, also with a GPU's kernels.
"""

import os

import numpy as np
import pytest
from scipy import signal

import filters as f
from launcher import launch
from streams import FORMATS, file_source, random_records, read_csv

ALL = os.environ.get("KERNEL_TESTS") == "all"
AS_GPU = {"spy": True, "env": {"CL_SPY_DEVICE": "gpu"}}
LENGTH = 5000
LONGEST = 2**20

# Around the sizes of tiles, transforms and spans.
OTHER_LENGTHS = [
    3,
    17,
    18,
    35,
    128,
    511,
    512,
    1024,
    1088,
    1089,
    2176,
    2177,
    8192,
    30001,
    65537,
]


@pytest.fixture(params=["own", "gpu"] if ALL else ["own"])
def device(request):
    """test_filter_oclgrind.py has a GPU's kernels in any case."""
    return AS_GPU if request.param == "gpu" else {}


@pytest.fixture
def rng():
    return np.random.default_rng(19)


def test_the_reference_for_fir_is_scipys_lfilter(rng):
    x, taps = rng.normal(50, 1, (2, 1, 40)), rng.normal(0, 1, 60)
    start = signal.lfilter_zi(taps, 1) * x[..., :1]
    expected, _ = signal.lfilter(taps, 1, x, zi=start)
    np.testing.assert_allclose(f.fir(taps).apply(x), expected, atol=1e-9)


def test_each_step_whatever_the_buffer_cuts(device, rng):
    """A record with NaN or an infinity is put between the others the second time."""
    x = f.noise(rng, LENGTH, 9)
    chains = [[step] for step in f.list_steps(rng, LENGTH)]
    whole = f.check([(x, chain) for chain in chains], **device)

    spoilt = np.repeat(x, 2, axis=0)
    spoilt[1::2, [0, 2500, -1]] = rng.choice([np.nan, np.inf, -np.inf], (9, 3))
    cut = f.run([(spoilt, chain) for chain in chains], blocksize=70001, **device)
    for chain, a, b in zip(chains, whole, cut):
        assert a.tobytes() == b.reshape(18, -1)[::2].tobytes(), f.spell(chain)


def test_each_step_on_a_large_offset(device, rng):
    x = f.noise(rng, LENGTH, offset=1e6, scale=10)
    f.check([(x, [step]) for step in f.list_steps(rng, LENGTH)], **device)


@pytest.mark.parametrize("length", [1, 2] + (OTHER_LENGTHS + [LONGEST]) * ALL)
def test_each_step_at_other_lengths(device, rng, length):
    x = f.noise(rng, length, 300 if length < 200 else 2)
    f.check([(x, [step]) for step in f.list_steps(rng, length)], **device)


def test_the_longest_records(device, rng):
    x = f.noise(rng, LONGEST, 1)
    steps = [
        f.envelope(),
        f.fir(f.random_taps(rng, 2001)),
        f.zerophase(f.butter("highpass", 1e-4)),
        f.smooth(LONGEST),
        f.tophat(300001),
        f.trapezoid(1, 0),
    ]
    f.check([(x, [step]) for step in steps], **device)


def test_more_teams_than_one_launch_takes(rng):
    x = f.noise(rng, 2000, 700)
    f.check([(x, [f.crop(1, 2000)])], blocksize=x.nbytes)


def hard_cases(rng):
    decay = 30000 * np.exp(-np.arange(65536) / 30000) + rng.normal(0, 3, (2, 65536))
    drift = f.noise(rng, 70000, 2, offset=30000, scale=300).cumsum(1) / 3e4
    return [
        (decay.astype("<f4"), [f.polezero(30000)]),
        (drift.astype("<f4"), [f.polezero(30000)]),
        (drift.astype("<f4"), [f.butter("lowpass", 1e-3)]),
        (drift.astype("<f4"), [f.butter("lowpass", 1e-5, order=7)]),
        (drift.astype("<f4"), [f.butter("bandpass", 1e-4, 0.49, order=32)]),
    ]


@pytest.mark.parametrize("device", [{}, AS_GPU], ids=["own", "gpu"])
def test_slow_recursive_filters(device, rng):
    """A GPU divides the longer of these records into spans."""
    f.check(hard_cases(rng)[2 * bool(device and not ALL):], **device)


def test_taps_with_a_large_gain_that_reject_the_signal(device, rng):
    """Floats would miss the bound here."""
    x = (3e4 * np.sin(np.arange(LENGTH) * 2.5) + f.noise(rng, LENGTH, 2, 0, 1)).astype(
        "<f4"
    )
    templates = [signal.firwin(n, 0.1, window=("kaiser", 14)) * 1e5 for n in (63, 1001)]
    windows = [signal.windows.hann(n) for n in (128, 4001)]
    templates += [1.99 * window / np.linalg.norm(window) for window in windows]
    f.check([(x, [f.correlate(template)]) for template in templates], **device)


def test_sections_in_an_order_that_amplifies_rounding_errors(device, rng):
    """sosfilt errs by more than the signal here, so this filters by FFT."""
    sos = signal.butter(12, [0.001, 0.6], "bandstop", output="sos")

    def apply(x):
        size = 2**18
        response = signal.sosfreqz(sos, 2 * np.pi * np.fft.rfftfreq(size))[1]
        y = np.fft.irfft(np.fft.rfft(x - x[..., :1], size) * response)
        return y[..., :LENGTH] + x[..., :1] * response[0].real

    x = f.noise(rng, LENGTH)
    f.check([(x, [f.Step(f.iir(sos).text, apply)])], **device)


def test_windows_of_every_kind_of_width(device, rng):
    x = rng.integers(-20, 20, (2, LENGTH)).astype("<f4")
    widths = [1, 2, 30, 256, 257, 1024, 2176, 2177, 4096, LENGTH]
    steps = [step(n) for step in (f.smooth, f.tophat, f.delta) for n in widths]
    steps += [f.median(n) for n in widths[:-1 if ALL else 3]]
    f.check([(x, [step]) for step in steps[:: 1 if ALL else 2]], **device)


def test_every_format_and_channels(device, rng):
    gains, offsets = [0.5, -2, 1e-3], [1, 0, -7.25]
    fields = "gain=(double)<0.5,-2,1e-3>,offset=(double)<1,0,-7.25>"
    chain = [f.calibrate(gains, offsets), f.pick(2, 0, 0, 1), f.crop(3, 90)]
    cases = [(random_records(rng, name, (4, 3, 101)), chain) for name in FORMATS]
    f.check(cases, fields=fields, **device)


def test_a_trapezoid_of_short_integers_at_their_limits(device, rng):
    x = rng.choice([0, 65535], (3, LENGTH)).astype("<u2")
    f.check([(x, [f.trapezoid(30, 9)]), (x, [f.trapezoid(1500, 0)])], **device)


@pytest.mark.parametrize("seed", range(30 if ALL else 4))
def test_random_chains(device, seed):
    rng = np.random.default_rng(seed)
    shape = int(rng.integers(1, 4)), int(np.exp(rng.uniform(2, 12 if ALL else 9.5)))
    x = random_records(rng, rng.choice(list(FORMATS)), (3, *shape))
    chain = f.random_chain(rng, shape, 6 if ALL else 4)
    f.check(
        [(x, chain)], blocksize=int(rng.integers(100, 2 * x.nbytes + 200)), **device
    )


def test_steps_that_share_a_pass(device, rng):
    """Crops move the index of the maps and baselines before them."""
    x, index = f.noise(rng, LENGTH), f.mapping("x+n", lambda x, n: x + n)
    lowpass, highpass = f.butter("lowpass", 0.1), f.butter("highpass", 0.01, order=1)
    chains = [
        [index, f.crop(50, 4900), f.baseline((0, 99)), f.crop(200, 4000), index],
        [f.polezero(90), lowpass, highpass, index, f.crop(7, 4000), index],
        [f.zerophase(lowpass), index, f.crop(7, 4000)],
        [f.polezero(90), f.polezero(700), f.trapezoid(30, 9), highpass],
        [f.delta(3), lowpass, f.trapezoid(30, 9), f.smooth(8), lowpass],
    ]
    f.check([(x, chain) for chain in chains], **device)


def test_real_records(data):
    pulses = np.load(data / "xray-pulses/records.npy")[:40]
    masses = np.load(data / "maldi-tof/records.npy")[:4]
    echoes = np.load(data / "ultrasound/records.npy")[:40]
    f.check(
        [
            (pulses, [f.baseline((0, 500)), f.polezero(150), f.trapezoid(40, 20)]),
            (masses, [f.smooth(9), f.tophat(301)]),
            (echoes, [f.zerophase(f.butter("bandpass", 0.12, 0.28)), f.envelope()]),
        ]
    )


def test_the_energy_chain_gives_the_pulses_heights(rng):
    """In samples, the decay takes 27,437.5, the rise 625 and the top 187.5."""
    heights = rng.uniform(500, 15000, (50, 1))
    t = np.arange(8192) - rng.uniform(2000, 2100, (50, 1))
    charges = [np.exp(-(t - k) / 27437.5) * (t >= k) for k in range(12)]
    pulses = heights * np.mean(charges, 0)
    x = (pulses - 9000 + rng.normal(0, 2, t.shape)).round().astype("<i2")
    text = "baseline(0:750),pick(0,0),polezero(439us)@1,trapezoid(10us,3us)@1"
    launch(
        f'{file_source(x)},sample-rate=62.5e6 ! clrecordfilter chain="{text}" '
        "! tee name=t ! queue ! filesink location=out.raw t. ! queue "
        '! clanalyze measure="t=cfd(0.1)@0,e=at(t+12.4us)@1" ! filesink location=e.csv'
    )
    np.testing.assert_allclose(read_csv("e.csv")["e"], heights[:, 0], atol=1)

    shaping = [f.on(f.polezero(27437.5), 1), f.on(f.trapezoid(625, 188), 1)]
    expected, _ = f.expect(x, [f.baseline((0, 750)), f.pick(0, 0), *shaping])
    error = abs(np.fromfile("out.raw", "<f4").reshape(expected.shape) - expected)
    assert (error.max((1, 2)) < f.BOUND * heights[:, 0]).all()
