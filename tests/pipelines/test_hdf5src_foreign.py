"""hdf5src on files that other programs wrote."""

import os
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from hdf5files import expect, expect_fault, expect_refusal, read, write_array
from launcher import peak_memory, refusal

RNG = np.random.default_rng(1)
X = RNG.integers(0, 100, (23, 2, 11), np.int16)
LARGE = RNG.integers(0, 2**14, (1300, 5001), np.int16)
LOG_READS = {"GST_DEBUG": "clfile:5"}


@pytest.mark.parametrize(
    "stored, given, storage",
    [
        ("i1", "i1", {}),
        ("u1", "u1", dict(chunks=(5, 1, 4))),
        ("?", "i1", dict(chunks=(5, 2, 11))),
        (">i2", "<i2", dict(chunks=(1, 2, 11))),
        ("<u2", "<u2", dict(chunks=(23, 1, 1), compression="gzip", shuffle=True)),
        ("<i2", "<i2", dict(chunks=(4, 2, 16), maxshape=(None, 2, 16))),
        ("<i2", "<i2", dict(external=[("raw", 5, h5py.h5f.UNLIMITED)])),
        (">u4", "<i4", dict(fletcher32=True)),
        ("<i8", "<i4", dict(scaleoffset=0)),
        ("<f2", "<f4", {}),
        (">f4", "<f4", dict(compression="szip")),
        (">f8", "<f4", {}),
    ],
)
def test_any_type_chunking_and_compression(stored, given, storage):
    write_array(X.astype(stored), **storage)
    expect(X.astype(stored).astype(given))


@pytest.mark.parametrize(
    "order, options, storage",
    [
        ("<", dict(userblock_size=512), {}),
        ("<", dict(userblock_size=1024), dict(chunks=(97, 5001))),
        (">", dict(libver="latest"), dict(chunks=(1, 5001), maxshape=(None, 5001))),
    ],
)
def test_uncompressed_data_is_read_without_the_library(order, options, storage):
    with h5py.File("in.h5", "w", **options) as file:
        stored = file.create_dataset("x", LARGE.shape, order + "i2", **storage)
        for start in reversed(range(0, len(LARGE), 100)):
            stored[start:start + 100] = LARGE[start:start + 100]
    settings = "first-record=7 num-records=1290"
    run = expect(LARGE[7:1297], settings, range(7, 1297), env=LOG_READS)
    assert run.span == (7, 1297)
    assert "is read by up to" in run.log and "The library reads" not in run.log


def test_chunks_that_were_never_written_draw_a_warning():
    x = LARGE.copy()
    x[500:600] = 7
    with h5py.File("in.h5", "w") as file:
        stored = file.create_dataset("x", x.shape, "i2", chunks=(50, 5001), fillvalue=7)
        stored[:500], stored[600:] = x[:500], x[600:]
    run = expect(x, warnings=["never written"], env=LOG_READS)
    assert run.log.count("The library reads") == 1


def test_links_and_virtual_data_sets():
    write_array(X, path="other.h5")
    layout = h5py.VirtualLayout(X.shape, X.dtype)
    layout[:] = h5py.VirtualSource("other.h5", "x", X.shape)
    with h5py.File("in.h5", "w") as file:
        file["link"] = h5py.ExternalLink("other.h5", "x")
        file.create_virtual_dataset("virtual", layout)
    expect(X, "dataset=link")
    expect(X, "dataset=/virtual")
    os.remove("other.h5")
    expect_refusal("its source 'x' in other.h5 is missing", "dataset=virtual")


def test_samples_in_raw_files():
    write_array(X, external=[("a.raw", 5, 100), ("b.raw", 7, h5py.h5f.UNLIMITED)])
    expect(X)
    os.truncate("b.raw", 7 + X.nbytes - 101)
    expect_refusal("the raw file b.raw, which is truncated")


def test_one_dimension_is_one_record_or_is_cut():
    write_array(X.ravel(), chunks=(7,))
    expect(X.reshape(1, -1))
    run = expect(X.reshape(-1, 22), "length=22 sample-rate=5e6")
    assert run.caps["sample-rate"] == "5000000"
    expect_fault(X.ravel()[:500].reshape(5, 100), "6 samples left over", "length=100")


def test_a_slice_past_the_end_and_no_records():
    write_array(X)
    expect(X[:0], "first-record=23", warnings=["past the end"])
    write_array(X[:0], path="empty.h5")
    assert expect(X[:0], location="empty.h5").span == (0, 0)


def test_values_that_do_not_fit():
    x = X.astype("i8")
    x[9, 1, 3] = 2**40
    write_array(x)
    expect_fault(X[:9].astype("i4"), "channel 1 of record 9")
    expect(x.astype("f4"), "format=F32LE")


def test_legend():
    for name in "raw/energy", "raw/waveform/t0":
        write_array(np.zeros(23), name)
    write_array(np.full(23, 16.0), "raw/waveform/dt", attrs={"units": "ns"})
    write_array(X[:, 0], "raw/waveform/values")
    assert expect(X[:, 0]).caps["sample-rate"] == "62500000"
    expect_refusal("contradicts its own 6.25e+07", "dataset=raw sample-rate=1e6")

    with h5py.File("in.h5", "a") as file:
        file["raw/waveform/dt"][20] = 8
    expect_refusal("'raw/waveform/dt' changes at record 20")


def test_an_attribute_gives_the_sample_rate():
    write_array(X, attrs={"sample_rate": 250000})
    assert expect(X).caps["sample-rate"] == "250000"


def test_keysights_segments():
    with h5py.File("in.h5", "w") as file:
        group = file.create_group("Waveforms/Channel 4")
        group.attrs.update(NumSegments=23, XInc=0.25, XOrg=-2.0, YInc=0.5, YOrg=3.0)
        group.attrs.update(XUnits=np.bytes_("Second"), YUnits=np.bytes_("Volt"))
        for i, record in enumerate(X[:, 0]):
            group[f"Channel 4 Seg{i + 1}Data"] = record
            group[f"Channel 4 Seg{i + 1}Data"].attrs["SegmentedTimeTag"] = i / 8
    run = expect(X[:, 0])
    assert_array_equal(run.times, np.arange(23) / 8)
    fields = [run.caps[k] for k in ("sample-rate", "origin", "gain", "offset", "unit")]
    assert fields == ["4", "-2", "0.5", "3", "V"]

    with h5py.File("in.h5", "a") as file:
        del file["Waveforms/Channel 4/Channel 4 Seg12Data"]
    expect_fault(X[:11, 0], "Seg12Data' is missing")


def test_keysights_real_file(data):
    run = read(location=data / "keysight-hdf5/keysight1.h5").assert_success()
    x = np.frombuffer(run.samples, "<f4")
    assert (len(x), x.argmax(), run.offsets) == (100000, 81125, [0])
    assert x.sum(dtype=float) == pytest.approx(-12144.7879)
    assert float(run.caps["sample-rate"]) == pytest.approx(2e9)
    assert run.caps["unit"] == "V" and "gain" not in run.caps


def test_nists_real_file(data):
    path = data / "xray-pulses/regress_mass_v0_7_0.hdf5"
    expect_refusal("'chan1/filters/filt_aterms' (1 x 1023), ", location=path)
    with h5py.File(path) as file:
        weights = file["chan1/filters/filt_noconst"][:].astype("f4")
    expect(weights[None], "dataset=chan1/filters/filt_noconst", location=path)


@pytest.mark.parametrize(
    "settings, words",
    [
        ("", "set dataset to one of 'a' (23 x 2 x 11), 'g/b' (23 x 11), 'lzf' ("),
        ("dataset=b", "no 'b', or it cannot be opened: set dataset to one of 'a'"),
        ("dataset=lzf", "needs the HDF5 filter 32000 (lzf), which is not installed"),
        ("dataset=text", "its items are not plain numbers"),
        ("dataset=number", "it has 0 dimensions"),
        ("dataset=video", "it has 4 dimensions"),
        ("dataset=wide", "channels=65, outside the limits"),
        ("dataset=long", "set length to cut them"),
        ("dataset=void", "The group 'void' has nothing that can be records"),
        ("dataset=g length=12", "length=12 contradicts its own 11"),
    ],
)
def test_what_cannot_be_records(settings, words):
    with h5py.File("in.h5", "w") as file:
        file.update({"a": X, "g/b": X[:, 0], "text": ["a"], "number": 1})
        file.update({"video": X[None], "wide": np.zeros((1, 65, 2))})
        file.create_dataset("lzf", data=X, compression="lzf")
        file.create_group("void")
        if "long" in settings:
            file.create_dataset("long", (2**24 + 1,), "i2")
    expect_refusal(words, settings, env={"HDF5_PLUGIN_PATH": "."})


def test_what_is_no_whole_file():
    expect_refusal("in.h5: There is no such file")
    expect_refusal("not a regular file", location=".")
    expect_refusal("There is no file of this series", location="in%d.h5")
    assert "no location" in refusal("hdf5src ! fakesink")

    write_array(X)
    whole = Path("in.h5").read_bytes()
    with h5py.File("in.h5", "a"):
        expect_refusal("Another program has the file open for writing")
    for content, words in [
        (whole[:-1], "is truncated"),
        (whole[:30], "damaged"),
        (b"", "is empty"),
        (b"1,2,3\n" * 99, "filesrc ! recordparse"),
        (whole.replace(b"SNOD", b"XXXX"), "damaged"),
    ]:
        Path("in.h5").write_bytes(content)
        expect_refusal(words)


def test_the_records_before_a_damaged_chunk_are_given():
    write_array(X, chunks=(5, 2, 11), fletcher32=True)
    with h5py.File("in.h5") as file:
        place = file["x"].id.get_chunk_info(3).byte_offset
    with open("in.h5", "r+b") as file:
        file.seek(place)
        file.write(b"\xff\x7f")
    expect_fault(X[:15], "in.h5: 'x' is damaged, or cannot be read, from row 15 on")


def test_a_series_is_numbered_through():
    for index, start, end in (1, 0, 10), (2, 10, 15), (4, 15, 23):
        write_array(X[start:end], path=f"in{index}.h5")
    series = dict(location="in%d.h5")
    expect(X[8:12], "first-record=8 num-records=4", range(8, 12), **series)

    offsets = [*range(15), *range(16, 24)]
    run = expect(X, "", offsets, ["in4.h5: 1 file is missing"], **series)
    assert b"GstRecordsUncounted" in run.stream

    write_array(X[:, 0], path="in3.h5")
    expect_fault(X[:15], "in3.h5: This file has channels=1", **series)


def test_other_elements_point_to_hdf5src():
    write_array(X)
    for rest in "recordparse", "application/x-records,format=U8,length=4 ! clanalyze":
        assert "hdf5src" in refusal(f"filesrc location=in.h5 ! {rest} ! fakesink")


def test_the_index_of_chunks_does_not_stay_in_memory():
    peaks = []
    for count in (2**13, 2**16):
        x = np.zeros((count, 1024), np.int16)
        write_array(x, path=f"{count}.h5", chunks=(1, 1024), compression="gzip")
        peaks.append(peak_memory(f"hdf5src location={count}.h5", x.nbytes))
    assert peaks[1] < peaks[0] + 4e6
