"""recordscope's pixels, and its place among encoders, tees and cards."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cards
from conftest import CHECKOUT
from launcher import attempt, launch, refusal, require_elements
from pixels import GRID, OKABE_ITO, PANEL, decode, draw, heights, newest, panels, runs
from streams import FORMATS, caps, card_source, cut_source

SIZE = "video/x-raw,width=400,height=240"
PNG = f"{SIZE} ! pngenc compression-level=1"


@pytest.fixture(autouse=True)
def elements():
    require_elements("pngenc", "pngdec")


def assert_levels(panel, levels):
    """They are the newest record's equally long steps, from 0 to 1."""
    for i, level in enumerate(levels):
        found = heights(panel, (i + 0.5) / len(levels))
        assert_allclose(found, level, atol=1.5 / panel.shape[0], err_msg=f"step {i}")


def steps(values, dtype="<f4"):
    return np.repeat(np.array(values, dtype), 100)[None]


def assert_spike(panel, x):
    """Nothing else leaves the middle of the picture."""
    height, width, _ = panel.shape
    marks = newest(panel)
    marks[height // 3:2 * height // 3] = False
    columns = np.flatnonzero(marks.any(0))
    assert len(columns) > 0
    assert_allclose(columns + 0.5, x * width, atol=1.5)


def test_one_sample_in_50000_shows_in_its_place():
    rng = np.random.default_rng(1)
    places = [0, 49999, *rng.integers(1, 49999, 4)]
    jobs, peaks = [], []
    for dtype, place, sign in zip(FORMATS.values(), places, [1, -1, -1, 1, -1, 1]):
        limits = np.iinfo(dtype) if dtype.kind != "f" else np.iinfo("i1")
        middle, span = (limits.max + limits.min) / 2, limits.max - limits.min
        records = rng.uniform(-0.05, 0.05, (2, 50000))
        records[-1, place] = 0.4 * sign
        records = (middle + span * records).astype(dtype)
        jobs.append((records, f"y-min={limits.min} y-max={limits.max}"))
        peaks.append((float(records[-1, place]) - limits.min) / span)

    for picture, place, peak in zip(draw(*jobs), places, peaks):
        (panel,) = panels(picture)
        assert_spike(panel, place / 50000)
        tip = heights(panel, place / 50000)[int(peak > 0.5)]
        assert tip == pytest.approx(peak, abs=1.5 / len(panel))


def test_the_shortest_and_the_longest_record():
    longest = np.zeros((1, 2**24), "i1")
    longest[0, 12345678] = 100
    settings = "y-min=-100 y-max=100"
    long, short = draw((longest, settings), (np.array([[-9], [50]], "i1"), settings))
    assert_spike(panels(long)[0], 12345678 / 2**24)
    assert_levels(panels(short)[0], [0.75] * 10)


def test_values_take_their_places_on_either_scale():
    values = np.array([1e-3, 0.05, 1, 30, 2e4])
    odd = [0, 10, -5, np.inf, -np.inf, 1e30, 1e-30]
    linear, log, odd_linear, odd_log = (
        panels(picture)[0]
        for picture in draw(
            (steps(values), "y-min=-10 y-max=40"),
            (steps(values), "logarithmic=true"),
            (steps(odd), "y-min=-20 y-max=20"),
            (steps(odd), "logarithmic=true y-min=1 y-max=100"),
        )
    )
    assert_levels(linear, np.minimum((values + 10) / 50, 1))
    assert_levels(log, (np.log10(values) + 4) / 9)
    assert_levels(odd_linear, [0.5, 0.75, 0.375, 1, 0, 1, 0.5])
    assert_levels(odd_log, [0, 0.5, 0, 1, 0, 1, 0])

    # The grid is at round values.
    rows = np.flatnonzero((linear == GRID).all(2).mean(1) > 0.3)
    assert_allclose(40 - 50 * rows / len(linear), [30, 20, 10, 0], atol=0.5)


def test_records_that_give_no_range():
    nan, inf = np.nan, np.inf
    flat, zero, log_zero, empty, gaps = (
        panels(picture)[0]
        for picture in draw(
            (steps([3e6], "<i4"), ""),
            (steps([0]), ""),
            (steps([0, -1]), "logarithmic=true"),
            (steps([nan]), ""),
            (steps([-1, nan, inf, 1]), ""),
        )
    )
    assert_levels(flat, [0.5] * 5)
    assert_levels(zero, [0.5] * 5)
    assert_levels(log_zero, [0] * 5)
    assert set(map(tuple, empty.reshape(-1, 3))) == {PANEL, GRID}

    width = gaps.shape[1]
    (hole,) = runs(~newest(gaps).any(0))
    assert_allclose([hole.start, hole.stop], [width / 4, width / 2], atol=2)
    assert 0.03 < heights(gaps, 1 / 8)[0] < 0.15
    assert heights(gaps, 5 / 8)[0] > 0.98
    assert 0.85 < heights(gaps, 7 / 8)[0] < 0.97


def test_the_band_fades_with_age_and_ends():
    """A frame this narrow is all panel, so each record has ten rows of it."""
    records = np.repeat(np.arange(0.5, 40, dtype="<f4")[::-1, None], 1000, 1)
    (panel,) = draw((records, "y-min=0.25 y-max=40.25"), size=(100, 400))
    lines = panel[::-1][2::10, 7]
    share = (lines[:, 2] - PANEL[2]) / (OKABE_ITO[0][2] - PANEL[2])
    blends = PANEL + np.outer(share, np.subtract(OKABE_ITO[0], PANEL))

    assert share[0] > 0.8
    assert 0.2 < share[1] < 0.5
    assert (np.diff(share[:32]) < 0).all()
    assert share[31] > 0.02
    assert (lines[32:] == PANEL).all()
    assert_allclose(lines, blends, atol=2)


@pytest.mark.parametrize("channels, format", [(7, "BGRx"), (64, "RGBx")])
def test_each_channel_has_its_panel_and_colour(channels, format):
    records = np.zeros((1, channels, 7000), "<i2")
    places = 500 + 90 * np.arange(channels)
    records[0, np.arange(channels), places] = 9
    (picture,) = draw((records, "y-min=-10 y-max=10"), size=(800, 600), format=format)

    colours = []
    for panel, place in zip(panels(picture), places):
        colour = tuple(panel.reshape(-1, 3)[panel.sum(2).argmax()])
        spike = np.flatnonzero(newest(panel, colour)[len(panel) // 4])
        assert spike.mean() + 0.5 == pytest.approx(place / 7000 * panel.shape[1], abs=1)
        colours.append(colour)
    assert len(set(colours)) == channels
    assert_allclose(colours[:7], OKABE_ITO, atol=12)


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (200, 120), (8192, 3), (2, 8192)])
def test_frames_of_odd_sizes(size):
    rng = np.random.default_rng(1)
    many = rng.normal(1e-20, 1e-26, (2, 64, 9)).astype("<f4")
    for picture in draw((many, ""), (many[:, 0], "logarithmic=true"), size=size):
        assert (picture[..., 2] - picture[..., 0]).max() > 50


def test_a_machine_without_fonts():
    Path("fonts.conf").write_text("<fontconfig/>")
    job = (steps([-1, 1]), "")
    (usual,) = draw(job)
    (bare,) = draw(job, env={"FONTCONFIG_FILE": str(Path("fonts.conf").resolve())})
    assert_array_equal(panels(bare)[0], panels(usual)[0])
    assert bare[-30:].min(2).max() > 80, "there are no labels"


RAMP = np.repeat(np.arange(600, dtype="<i2")[:, None], 50, 1)
RAMP_SCOPE = "recordscope y-min=0 y-max=1000"


def assert_ramp_at(picture, level):
    assert_levels(panels(picture)[0], [level / 1000] * 3)


@pytest.mark.parametrize("source", ["file", "card"])
def test_pictures_are_saved_beside_other_branches(source):
    """Without queues, and with scopes that are silent until the end."""
    require_elements("videoconvert", "multifilesink", "imagefreeze")
    start = cut_source(RAMP, 333) if source == "file" else card_source(RAMP, 2)
    launch(
        f"{start} ! tee name=t t. ! queue ! filesink location=all.raw "
        f"t. ! {RAMP_SCOPE} ! {PNG} ! filesink location=last.png "
        f"t. ! {RAMP_SCOPE} ! videoconvert ! video/x-raw,format=RGBA ! queue ! {PNG} "
        "! multifilesink location=newest.png "
        f"t. ! {RAMP_SCOPE} ! {PNG} snapshot=true ! filesink location=first.png "
        f"t. ! clrecordaccum records=0 average=true ! {RAMP_SCOPE} "
        f"! {PNG} snapshot=true ! filesink location=mean.png "
        f"t. ! {RAMP_SCOPE} ! imagefreeze num-buffers=1 ! {PNG} "
        "! multifilesink location=frozen.png "
        f"t. ! recordscope ! {SIZE} ! fakesink sync=true"
    )
    assert Path("all.raw").read_bytes() == RAMP.tobytes()
    first, mean, *others = decode(
        "first.png", "mean.png", "last.png", "newest.png", "frozen.png"
    )
    for picture in others:
        assert_ramp_at(picture, 599)
    assert_ramp_at(mean, 299.5)
    assert newest(panels(first)[0]).any(0).mean() > 0.95


def test_elements_that_keep_a_frame_do_not_hang_a_tee():
    require_elements("videorate", "compositor")
    launch(
        f"{cut_source(RAMP, 10000)} ! clrecordaccum records=1 ! tee name=t "
        "t. ! filesink location=all.raw "
        f"t. ! recordscope ! {SIZE} ! videorate ! fakesink "
        f"t. ! recordscope ! {SIZE} ! compositor ! fakesink"
    )
    assert Path("all.raw").read_bytes() == RAMP.astype("<f4").tobytes()


def test_a_snapshot_ends_a_pipeline_that_has_no_other_sink():
    launch(
        "directgmasrc card=sim card-options=rate=0 length=100 backlog=1M "
        f"! recordscope ! {PNG} snapshot=true ! filesink location=out.png"
    )
    assert newest(panels(*decode("out.png"))[0]).any(0).mean() > 0.95


def test_the_picture_is_saved_before_an_error():
    run = attempt(
        "directgmasrc card=sim card-options=rate=0,signal=counter,fail-at=400 "
        f"length=100 backlog=1M ! {RAMP_SCOPE} ! {PNG} ! filesink location=out.png"
    )
    assert run.status != 0
    assert_ramp_at(*decode("out.png"), 399)


def test_only_the_records_that_are_drawn_come_back():
    records = np.zeros((1000, 1000), "<i2")
    scope = f"recordscope ! {SIZE} ! fakesink"

    run = launch(f"{card_source(records, 1000)} ! {scope}", spy=True)
    assert run.calls["bytes_to_host"] == 32 * records[0].nbytes
    assert run.leaks == {}

    # A band at the start and one at the end, and at most a record between.
    run = launch(f"{card_source(records, 100)} ! {scope}", spy=True)
    assert 32 <= run.calls["bytes_to_host"] / records[0].nbytes <= 32 + 8 + 32
    assert run.leaks == {}


@pytest.mark.parametrize("view", ["trace", "image"])
def test_a_failed_download_is_reported(view):
    run = attempt(
        f"{card_source(RAMP)} ! recordscope view={view} ! {SIZE} ! fakesink",
        fail="clEnqueueReadBuffer:1",
    )
    assert run.status != 0
    assert "Downloading records" in run.errors[0]
    assert run.leaks == {}


def test_two_lent_slots_are_enough_behind_a_slow_sink():
    source = cards.Card("bus").source(8000, 0, "slots=2", "zero-copy=true", slot=400)
    run = launch(
        f"{source} ! tee name=t t. ! {cards.TO_FILE} t. ! recordscope ! {SIZE} "
        "! identity sleep-time=200000 ! fakesink",
        model="",
    )
    cards.assert_accounted(run, 8000)
    assert run.delivered == (8000, 0)
    assert run.calls["bus_copies"] == 0


def test_gdp_and_short_files():
    require_elements("gdppay", "gdpdepay")
    launch(f"{card_source(RAMP)} ! gdppay ! filesink location=in.gdp")
    Path("cut.raw").write_bytes(RAMP.tobytes()[:-7])
    Path("none.raw").touch()
    run = launch(
        " ".join(
            f"filesrc location={path} ! {parser} ! {RAMP_SCOPE} ! {PNG} "
            f"! filesink location={path}.png"
            for path, parser in [
                ("in.gdp", "gdpdepay"),
                ("cut.raw", caps(RAMP)),
                ("none.raw", caps(RAMP)),
            ]
        )
    )
    empty, truncated = sorted(run.warnings)
    assert "No record arrived" in empty and "93 bytes left over" in truncated
    assert Path("none.raw.png").read_bytes() == b""
    for picture, level in zip(decode("in.gdp.png", "cut.raw.png"), [599, 598]):
        assert_ramp_at(picture, level)


@pytest.mark.parametrize(
    "rest, words",
    [
        ("{caps} ! recordscope y-min=5 y-max=5 ! fakesink", "y-min=5 and y-max=5"),
        ("{caps} ! recordscope ! fakesink", "recordparse"),
        ("recordscope ! fakesink", "no caps"),
        ("application/x-records,format=S8 ! recordscope ! fakesink", "no length"),
        ("recordparse ! recordscope", "link the scope"),
    ],
)
def test_refusals(rest, words):
    np.save("in.npy", RAMP)
    assert words in refusal("filesrc location=in.npy ! " + rest.format(caps=caps(RAMP)))


def test_the_line_for_the_manuals_picture():
    text = (CHECKOUT / "docs/scope.md").read_text().replace("\\\n", "")
    launch(re.search(r"gst-launch-1.0 (.*location=scope.png)", text)[1])
    Path("kept.png").write_bytes((CHECKOUT / "docs/scope.png").read_bytes())
    made, kept = map(panels, decode("scope.png", "kept.png"))
    assert len(made) == len(kept) == 2
    for ours, theirs, colour in zip(made, kept, OKABE_ITO):
        assert (newest(ours, colour) != newest(theirs, colour)).mean() < 0.002
