"""What each element does to origin, unit, gain, offset, the ADC's limits and the
channels' names. test_sum_fields.py has clrecordaccum and clrecordfft,
check/chain.c has clrecordfilter, and test_parse_fields.py has what the readers find
in files."""

import ast
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gdp
from fields import fields_after, parse_fields, read_fields
from launcher import launch, refusal, require_elements
from streams import caps, file_source, random_pulses, read_csv

X = random_pulses(np.random.default_rng(1), "S16LE", (6, 2, 64))[0]
GIVEN = (
    "sample-rate=2e9,origin=-1e-8,unit=<V,A>,gain=<0.5,-2>,offset=<0.25,1>,"
    "sample-min=-2048,sample-max=30000,channel-names=<anode,dynode>"
)
FIELDS = {
    "sample-rate": 2e9,
    "origin": -1e-8,
    "unit": ["V", "A"],
    "gain": [0.5, -2],
    "offset": [0.25, 1],
    "sample-min": -2048,
    "sample-max": 30000,
    "channel-names": ["anode", "dynode"],
}
CHANGES = [
    "sample-rate=1e9",
    "origin=0",
    "unit=V",
    "gain=3",
    "offset=5000",
    "sample-min=0",
    "sample-max=31000",
    "channel-names=<a,b>",
]
SIM = "directgmasrc card=sim backlog=16M length=400 num-records=40 card-options=rate=0"
TO_NPY = "npyenc ! filesink location=out.npy"
REPLAY = "filesrc location=out.npy ! recordparse"


@pytest.fixture(autouse=True)
def elements():
    require_elements("gdppay", "gdpdepay")


def described(fields=GIVEN, records=X):
    return f"{file_source(records)},{fields}"


def changing(change):
    """A source whose caps change after the first half of the records."""
    first = f"{caps(X)},parsed=true,{GIVEN}"
    data = gdp.start(first) + gdp.buffers(X[:3])
    data += gdp.packet(gdp.CAPS, f"{first},{change}")
    return gdp.source(data + gdp.buffers(X[3:], range(3, 6)))


def read_comment(path):
    """The caps in a .npy file, whose header Python itself must take."""
    content = Path(path).read_bytes()
    header = content[10:][:int.from_bytes(content[8:10], "little")].decode("ascii")
    assert header[:-1].isprintable() and (10 + len(header)) % 64 == 0
    assert set(ast.literal_eval(header)) == {"descr", "fortran_order", "shape"}
    return parse_fields(header.partition("#")[2])


# Caps on a launch line.


@pytest.mark.parametrize(
    "element",
    [
        "clanalyze",
        "clrecordpeaks",
        "clrecordaccum",
        "clrecordfft",
        "clrecordfilter chain=delta(1)",
        "clrecordselect where=max@0>1",
        "recordscope",
        "npyenc",
    ],
)
def test_every_element_refuses_a_wrong_field(element):
    require_elements(element.split()[0])
    line = f"{described('gain=<1,2,3>')} ! {element} ! filesink location=out"
    assert "one value for each channel, and the stream has 2" in refusal(line)


# directgmasrc.


def test_the_simulator_says_only_what_it_is_told():
    assert fields_after(SIM) == {"sample-rate": 1e9}
    assert fields_after(f"{SIM},bits=12,range=0.5,pretrigger=100 channels=2") == {
        "sample-rate": 1e9,
        "origin": -100e-9,
        "unit": "V",
        "gain": 0.5 / 2048,
        "offset": 0,
        "sample-min": -2048,
        "sample-max": 2047,
    }


@pytest.mark.parametrize("signal, bits", [("pulses", 13), ("counter", 5), ("still", 9)])
def test_the_simulators_samples_keep_to_its_limits(signal, bits):
    launch(f"{SIM},signal={signal} ! filesink location=full.raw")
    launch(f"{SIM},signal={signal},bits={bits} ! filesink location=narrow.raw")
    full, half = np.fromfile("full.raw", "<i2"), 2 ** (bits - 1)
    assert full.max() >= half
    assert_array_equal(np.fromfile("narrow.raw", "<i2"), full.clip(-half, half - 1))


def test_caps_after_a_card_add_what_it_does_not_say():
    line = f"{SIM},bits=14 ! application/x-records,unit=V,gain=2"
    launch(f"{line} ! {TO_NPY}")
    fields = read_comment("out.npy")
    assert (fields["unit"], fields["gain"], fields["sample-max"]) == ("V", 2, 8191)


def test_the_simulator_replays_a_file_with_its_fields():
    launch(f"{described()} ! {TO_NPY}")
    line = "directgmasrc card=sim backlog=16M num-records=3 card-options=file=out.npy"
    assert fields_after(line) == FIELDS
    assert "either file or bits" in refusal(f"{line},bits=12 ! fakesink")


# npyenc, and recordparse after it.


@pytest.mark.parametrize(
    "given, fields",
    [
        (GIVEN, FIELDS),
        ("sample-limits=unknown", {"sample-limits": "unknown"}),
        ("bin-width=0.1", {"bin-width": 0.1}),
        ("gain=<1,1/3>,offset=1e-300", {"gain": [1, 1 / 3], "offset": 1e-300}),
    ],
)
def test_a_npy_file_keeps_the_fields(given, fields):
    assert launch(f"{described(given)} ! {TO_NPY}").warnings == []
    assert read_comment("out.npy") == fields
    assert fields_after(REPLAY) == fields
    assert gdp.read("fields.gdp")[1] == X.tobytes()
    assert_array_equal(np.load("out.npy"), X)
    assert_array_equal(np.load("out.npy", mmap_mode="r"), X)


def named_source(names, units=None):
    """Gives caps that a launch line could not."""

    def spell(texts):
        escaped = ("".join(f"\\{byte:03o}" for byte in t.encode()) for t in texts)
        return "(string)<" + ",".join(f'"{text}"' for text in escaped) + ">"

    x = np.zeros((2, len(names), 4), "<i2")
    text = f"{caps(x)},parsed=true,sample-rate=5,channel-names={spell(names)}"
    text += f",gain=2,unit={spell(units)}" if units else ""
    return gdp.source(gdp.start(text) + gdp.buffers(x))


def test_no_name_breaks_the_header():
    names = ["'}", '"""', "\\", "a\\", "#", "<a, b>;", "NULL", "1", "true", "", " "]
    names += ["Höhe 時間 😀", "\u2028", "x, gain=(double)9", "\\012", "coding: rot13"]
    launch(f"{named_source(names, names[::-1])} ! {TO_NPY}")
    assert np.load("out.npy").shape == (2, len(names), 4)
    for fields in read_comment("out.npy"), fields_after(REPLAY):
        assert (fields["channel-names"], fields["unit"]) == (names, names[::-1])
        assert fields["gain"] == 2


def test_a_line_end_in_a_name_is_refused():
    source = named_source(["a\nb"])
    assert "without control characters" in refusal(f"{source} ! {TO_NPY}")


@pytest.mark.parametrize(
    "long_units, kept", [(False, {"unit", "gain", "offset"}), (True, set())]
)
def test_names_never_make_the_header_too_long_for_numpy(long_units, kept):
    names = [f"{'時' * 60}{i}" for i in range(64)]
    run = launch(f"{named_source(names, names if long_units else 'V' * 64)} ! {TO_NPY}")
    assert "does not keep channel-names" in run.warnings[0]
    assert np.load("out.npy").shape == (2, 64, 4)
    assert set(fields_after(REPLAY)) == {"sample-rate", *kept}


@pytest.mark.parametrize("change", CHANGES)
def test_a_npy_file_ends_where_a_field_changes(change):
    error = refusal(f"{changing(change)} ! {TO_NPY}")
    assert f"new caps have {change.partition('=')[0]}=" in error
    assert read_comment("out.npy") == FIELDS
    assert_array_equal(np.load("out.npy"), X[:3])


def test_a_replay_has_the_spectrum_of_the_original(data):
    require_elements("clrecordfft")
    original = f"filesrc location={data}/lecroy/pulse_sequence.trc ! recordparse"
    launch(f"{original} ! {TO_NPY}")
    spectra = []
    for source in original, REPLAY:
        fields = fields_after(f"{source} ! clrecordfft")
        spectra.append((fields, gdp.read("fields.gdp")[1]))
    assert spectra[0] == spectra[1]
    assert spectra[0][0]["bin-width"] == 1e9 / 502 and len(spectra[0][1]) == 20 * 1008


def test_recorded_spectra_take_no_sample_rate():
    launch(f"{described('bin-width=5')} ! {TO_NPY}")
    assert "holds spectra" in refusal(f"{REPLAY} sample-rate=1e9 ! fakesink")


# gdppay and gdpdepay.


def test_gdp_keeps_the_fields():
    launch(f"{described()} ! gdppay ! filesink location=run.gdp")
    source = "filesrc location=run.gdp ! gdpdepay"
    launch(f"{source} ! {TO_NPY}")
    assert read_comment("out.npy") == FIELDS
    launch(f"{REPLAY} ! gdppay ! filesink location=run.gdp")
    assert fields_after(source) == FIELDS


def test_gdp_keeps_a_change():
    launch(f"{changing('gain=3.0')} ! gdppay ! filesink location=out.gdp")
    assert [fields["gain"] for fields in read_fields("out.gdp")] == [[0.5, -2], 3]
    assert gdp.read("out.gdp")[1] == X.tobytes()


# clrecordselect.


def test_a_selection_keeps_the_fields():
    fields = fields_after(f"{described()} ! clrecordselect where=max@0>1")
    assert fields == {**FIELDS, "selected": "true"}


# clanalyze, clrecordpeaks, clhistogram and csvenc.

ANALYSES = ["clanalyze measure=max,argmax,area,cfd(0.5)", "clrecordpeaks height=5000"]


@pytest.mark.parametrize("analysis", ANALYSES)
def test_rows_stay_in_codes_and_samples(analysis):
    launch(f"{file_source(X)} ! {analysis} ! filesink location=plain.csv")
    plain = Path("plain.csv").read_text()
    assert plain.count("\n") > 12
    for source, rest in (
        (described(), ""),
        (described(), "output=table ! csvenc"),
        (changing("gain=3,origin=1,channel-names=<a,b>"), ""),
    ):
        launch(f"{source} ! {analysis} {rest} ! filesink location=out.csv")
        assert Path("out.csv").read_text() == plain


@pytest.mark.parametrize(
    "analysis", [*ANALYSES, "clanalyze measure=max ! clhistogram x=max range=0:100"]
)
def test_a_table_does_not_claim_the_samples_scale(analysis):
    fields = fields_after(f"{described()} ! {analysis} output=table")
    assert "columns" in fields
    assert not {"unit", "gain", "offset", "sample-min", "sample-max"} & set(fields)


def test_clipped_counts_at_the_cards_limits():
    launch(
        f"{SIM},bits=13 ! tee name=t t. ! queue ! filesink location=out.raw "
        "t. ! queue ! clanalyze measure=clipped ! filesink location=out.csv"
    )
    counts = (np.fromfile("out.raw", "<i2").reshape(40, -1) == 4095).sum(axis=1)
    assert counts.any() and not counts.all()
    assert_array_equal(read_csv("out.csv")["clipped"], counts)


# recordscope. check/scopeaxes.c has the labels' text.


def draw(source, settings=""):
    require_elements("recordscope")
    launch(
        f"{source} ! recordscope {settings} ! video/x-raw,format=RGBA,width=640,"
        "height=400,framerate=0/1 ! filesink location=out.rgb"
    )
    return np.fromfile("out.rgb", "<u4").reshape(400, 640)


@pytest.mark.parametrize("change", CHANGES)
def test_the_scope_shows_each_field_but_the_limits(change):
    before, after = draw(described()), draw(described(f"{GIVEN},{change}"))
    assert (before == after).all() == change.startswith("sample-m")


def test_the_scope_does_not_draw_old_records_on_new_axes():
    source = changing("gain=3")
    assert_array_equal(
        draw(source),
        draw(
            gdp.source(
                gdp.start(f"{caps(X)},parsed=true,{GIVEN},gain=3")
                + gdp.buffers(X[3:], range(3, 6))
            )
        ),
    )


def test_the_scope_draws_the_same_values_alike():
    """Other codes with another gain and offset, also upside down."""
    values = np.repeat([[1, 4, 2, 7]], 50, axis=1)
    pictures = []
    for gain, offset in (1, 0), (0.25, -8), (-0.5, 2):
        codes = ((values - offset) / gain).astype("<i2")
        low, high = sorted((end - offset) / gain for end in (0, 8))
        source = described(f"unit=V,gain={gain},offset={offset}", codes)
        pictures.append(draw(source, f"y-min={low} y-max={high}").view("u1"))
    for picture in pictures[1:]:
        assert np.abs(picture.astype(int) - pictures[0]).max() <= 1


@pytest.mark.parametrize("size", [(1, 1), (200, 120), (900, 500)])
def test_the_scope_takes_many_long_names(size):
    require_elements("recordscope")
    names = [f"{'W' * 50}\uffff{i}" for i in range(64)]
    launch(
        f"{named_source(names, names)} ! recordscope ! video/x-raw,format=RGBA,"
        f"width={size[0]},height={size[1]},framerate=0/1 ! filesink location=out.rgb"
    )
    assert Path("out.rgb").stat().st_size == 4 * size[0] * size[1]
