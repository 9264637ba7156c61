"""Jobs give the same files from the unzipped build as on Linux."""

import re
import shutil

import h5py
import numpy as np
import pytest

from systems import CHECKOUT, System, call

SIMULATOR = "directgmasrc card=sim card-options=rate=0 length=3000 num-records=40"
FILE = "filesrc location=run.npy ! recordparse sample-rate=1e9"
CSV = "filesink location=out.csv"
NPY = "npyenc ! filesink location=out.npy"
HISTOGRAM = "clanalyze measure=max ! clhistogram x=max range=0:8192 bins=64"

# A frame this small has no text, whose font is the system's.
PICTURE = "video/x-raw,width=192,height=112 ! pngenc ! filesink location=out.png"

JOBS = {
    "directgmasrc": [f"{SIMULATOR} channels=2 ! {NPY}"],
    "signals": [
        f"{SIMULATOR} card-options=rate=0,signal={signal} "
        f"! npyenc ! filesink location={signal}.npy"
        for signal in ("gammas", "ions")
    ],
    "recordparse": [f"{FILE} ! {NPY}"],
    "text": [f"filesrc location=scope.csv ! recordparse ! {NPY}"],
    "clrecordaccum": [f"{FILE} ! clrecordaccum records=4 average=true ! {NPY}"],
    "clanalyze": [
        f"{FILE} ! clanalyze baseline=0:100 measure=t=cfd(0.5),q=area[t-4:t+40],std "
        f"where=max>5*noise ! {CSV}"
    ],
    "low-latency": [f"{FILE} ! clanalyze mode=low-latency ! {CSV}"],
    "resident": [
        f"{SIMULATOR} records-per-buffer=1 zero-copy=true transport=host "
        f"! clanalyze mode=resident ! {CSV}"
    ],
    "program": [f"{FILE} ! clanalyze program=histogram.cl batch=20 ! {CSV}"],
    "csvenc": [f"{FILE} ! clanalyze output=table ! csvenc ! {CSV}"],
    "clrecordfilter": [
        f"{FILE} ! clrecordfilter chain=baseline(0:100),lowpass(50MHz),"
        f"trapezoid(100ns,30ns) ! {NPY}"
    ],
    "clrecordselect": [f"{FILE} ! clrecordselect where=max>4000 ! {NPY}"],
    "clrecordpeaks": [f"{FILE} ! clrecordpeaks prominence=500 ! {CSV}"],
    "clrecordfft": [f"{FILE} ! clrecordfft ! {NPY}"],
    "clhistogram": [f"{FILE} ! {HISTOGRAM} ! {CSV}"],
    "recordscope": [f"{FILE} ! recordscope ! {PICTURE}"],
    "histogramscope": [f"{FILE} ! {HISTOGRAM} ! histogramscope ! {PICTURE}"],
    "hdf5": [
        f"{FILE} ! hdf5sink location=out.h5",
        f"hdf5src location=out.h5 ! {NPY}",
    ],
    "compressed": [f"hdf5src location=other.h5 dataset=records ! {NPY}"],
    "gdp": [
        f"{FILE} ! gdppay ! multifilesink location=%d.gdp next-file=max-size "
        "max-file-size=100000",
        f"multifilesrc location=%d.gdp ! gdpdepay ! clanalyze ! {CSV}",
    ],
}


def make_inputs(folder):
    random = np.random.default_rng(1)
    heights = random.uniform(1000, 8000, (40, 1))
    pulse = np.exp(-0.5 * ((np.arange(2048) - 700) / 15) ** 2)
    records = (heights * pulse + random.normal(0, 20, (40, 2048))).astype("<i2")
    rows = "".join(f"{4 * i}e-9,{x}\r\n" for i, x in enumerate(records[0]))

    folder.mkdir()
    np.save(folder / "run.npy", records)
    (folder / "scope.csv").write_text("Time (s),CH1\r\n" + rows)
    shutil.copy(CHECKOUT / "docs/examples/histogram.cl", folder)
    with h5py.File(folder / "other.h5", "w") as file:
        file.create_dataset("records", data=records, compression="gzip")
    return records


def read_datasets(path):
    """The rest of the file says when and where it was made."""
    with h5py.File(path) as file:
        assert file.attrs["complete"] == 1
        names = []
        file.visit(names.append)
        return {
            name: file[name][()].tobytes()
            for name in names
            if isinstance(file[name], h5py.Dataset) and file[name].dtype.kind in "iuf"
        }


def run_job(system, lines, folder):
    """Returns the content of each file that it wrote. GDP has a random stream ID."""
    make_inputs(folder)
    inputs = set(folder.iterdir())
    for line in lines:
        system.launch(line, folder=folder)
    return {
        path.name: read_datasets(path) if path.suffix == ".h5" else path.read_bytes()
        for path in set(folder.iterdir()) - inputs
        if path.suffix != ".gdp"
    }


def assert_same_files(linux, windows, lines, folder):
    expected = run_job(linux, lines, folder / "on linux")
    found = run_job(windows, lines, folder / "on windows")

    assert expected and all(expected.values())
    assert set(found) == set(expected)
    assert [name for name in expected if found[name] != expected[name]] == []


@pytest.mark.parametrize("end", ["table", "picture"])
def test_the_line_of_the_readme(end, linux, windows, tmp_path):
    readme = (CHECKOUT / "README.md").read_text("utf-8").replace("\\\n", " ")
    line = re.search(r"gst-launch-1\.0 (.*)", readme)[1]
    line = re.sub(r" num-records=\d+", "", line)
    line = line.replace(" ! ", " num-records=400 ! ", 1)
    table, scope, _ = re.split(r" ! (histogramscope[^!]*)", line)
    lines = {"table": f"{table} ! {CSV}", "picture": f"{table} ! {scope} ! {PICTURE}"}
    assert_same_files(linux, windows, [lines[end]], tmp_path)


@pytest.mark.parametrize("name", JOBS)
def test_job(name, linux, windows, tmp_path):
    assert_same_files(linux, windows, JOBS[name], tmp_path)


@pytest.fixture(scope="module")
def german_windows(windows, tmp_path_factory):
    """Wine takes its regional settings from the locale."""
    folder = tmp_path_factory.mktemp("locale")
    env = {"LOCPATH": str(folder), "LANG": "de_DE.UTF-8"}
    settings = ["wine", "reg", "query", r"HKCU\Control Panel\International"]

    call(["localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8"], folder)
    assert re.search(r"sDecimal +REG_SZ +,", call(settings, folder, env))
    return System(windows.programs, env)


@pytest.mark.parametrize(
    "name", ["text", "clanalyze", "clrecordfilter", "clrecordfft", "clhistogram"]
)
def test_job_with_a_decimal_comma(name, linux, german_windows, tmp_path):
    assert_same_files(linux, german_windows, JOBS[name], tmp_path)


def test_every_element_has_a_job():
    reference = (CHECKOUT / "docs/reference.md").read_text("utf-8")
    words = {word for job in JOBS.values() for line in job for word in line.split()}
    assert set(re.findall(r"(?m)^## (\w+)$", reference)) - words == set()


def test_a_picture_has_text(windows, tmp_path):
    make_inputs(tmp_path / "job")
    for title in ("Left", "Right"):
        line = f"{FILE} ! recordscope title={title} ! filesink location={title}"
        windows.launch(line, folder=tmp_path / "job")
    left, right = (np.fromfile(tmp_path / "job" / n, "<u4") for n in ("Left", "Right"))
    assert 20 < np.count_nonzero(left != right) < 2000


@pytest.mark.parametrize("way", ["embed", "launch"], ids=["c-api", "gst-launch"])
def test_paths_with_other_letters(way, linux, windows, tmp_path):
    name = "Größe 測定 Ω"
    lines = [
        f'filesrc location="{name}/run.npy" ! recordparse '
        f'! hdf5sink location="{name}/{name}.h5"',
        f'hdf5src location="{name}/{name}.h5" ! npyenc '
        f'! filesink location="{name}/{name}.npy"',
        f'directgmasrc card=sim card-options="rate=0,file={name}/{name}.npy" '
        f'num-records=40 ! clanalyze program="{name}/histogram.cl" batch=20 '
        f'! filesink location="{name}/{name}.csv"',
    ]
    rows = []
    for system, folder in (linux, tmp_path / "linux"), (windows, tmp_path / "windows"):
        folder.mkdir()
        records = make_inputs(folder / name)
        for line in lines:
            getattr(system, way)(line, folder=folder)
        assert np.array_equal(np.load(folder / name / f"{name}.npy"), records)
        rows.append((folder / name / f"{name}.csv").read_bytes())
    assert rows[0] and rows[1] == rows[0]


@pytest.fixture
def large_folder(tmp_path):
    yield tmp_path
    shutil.rmtree(tmp_path)


def test_files_past_4_gib(windows, large_folder):
    """Each record of 128 KiB ends with its number."""
    count, length = 33000, 65536
    numbers = np.arange(count)
    records = np.memmap(large_folder / "in.raw", "<u2", "w+", shape=(count, length))
    records[:, -1] = numbers
    records.flush()

    windows.launch(
        f"filesrc location=in.raw ! recordparse format=U16LE length={length} "
        "! tee name=t t. ! queue ! npyenc ! filesink location=out.npy "
        "t. ! queue ! hdf5sink location=out.h5 group=all",
        folder=large_folder,
    )
    assert np.array_equal(np.load(large_folder / "out.npy", "r")[:, -1], numbers)
    with h5py.File(large_folder / "out.h5") as file:
        assert np.array_equal(file["all/samples"][32700:, ..., -1], numbers[32700:])

    for source in "filesrc location=out.npy ! recordparse", "hdf5src location=out.h5":
        windows.launch(f"{source} ! clanalyze measure=max ! {CSV}", folder=large_folder)
        table = np.genfromtxt(large_folder / "out.csv", delimiter=",", names=True)
        assert np.array_equal(table["max"], numbers)
