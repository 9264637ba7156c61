"""An installed copy stands alone, and shows only its public API."""

import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import reference
from installation import CHECKOUT, call
from launcher import ENVIRONMENT, launch, refusal
from streams import card_source, random_records, read_csv

LIBRARY = "libgstclrecords-1.0.so.0"
PLUGIN = "libgstclrecords.so"
COMMAND = "gst-clrecords-devices"
CHECK = "gst-clrecords-check"

C = ["cc", "-xc", "-std=c11", "-Wstrict-prototypes"]
CXX = ["c++", "-xc++", "-std=c++11"]
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wundef"]


def symbols(path, *options):
    """Leaves out those that linkers and sanitizers add."""
    names = call("nm", "--format=just-symbols", *options, path).split()
    return {name for name in names if not re.match(r"__|_(init|fini|end|edata)$", name)}


def declared_functions(headers):
    """With the export macro or without, but not those that a module defines."""
    text = "".join(header.read_text() for header in headers)
    text = re.sub(r"(?s)/\*.*?\*/", "", text)
    text = re.sub(r"(?m)^#(.*\\\n)*.*|^G_MODULE_EXPORT[^;]*;", "", text)
    return set(re.findall(r"(?m)^\w[^;{}()]*\b(gst_\w+) \([^;{}]*;", text))


def compile_silently(compiler, flags, headers, *options, code=""):
    if not shutil.which(compiler[0]):
        pytest.skip(f"there is no {compiler[0]}")
    lines = [f"#include <gst/clrecords/{header.name}>\n" for header in headers]
    Path("source").write_text("".join(lines) + code)
    assert call(*compiler, *WARNINGS, *flags, *options, "source") == "", headers


def test_the_main_job_runs(installed):
    records = random_records(np.random.default_rng(1), "S16LE", (16, 30000))
    measure = "mean,max,argmax"
    launch(
        f"{card_source(records)} ! clrecordaccum records=4 "
        f"! clanalyze measure={measure} ! filesink location=out.csv",
        env=installed.environment,
    )
    expected = reference.measures(reference.sums(records)[0], measure)
    reference.assert_table(read_csv("out.csv"), expected)


def run_python(installed, *arguments, **env):
    pytest.importorskip("gi")
    if ENVIRONMENT.get("CLRECORDS_PRELOAD"):
        pytest.skip("Python is not built for the sanitizers")
    env = {**os.environ, **installed.environment, **env}
    return call(sys.executable, "-B", *arguments, env=env)


def test_each_function_of_the_python_package_gives_numpys_result(installed):
    package = installed.find("py.typed").parent
    script = shutil.copy(Path(__file__).with_name("python_application.py"), ".")
    output = run_python(installed, script, PYTHONPATH=str(package.parent))
    assert output.splitlines()[-1] == str(package / "__init__.py")


def test_pip_gets_the_projects_version():
    build = (CHECKOUT / "meson.build").read_text()
    version = re.search(r"(?m)^  version: '(.*)'", build)[1]
    assert (
        f'version = "{version}"' in (CHECKOUT / "gst/python/pyproject.toml").read_text()
    )


def test_a_binding_reads_a_table_through_the_introspection_data(installed):
    typelibs = list(installed.root.rglob("GstClRecords-1.0.typelib"))
    if not typelibs:
        pytest.skip("this build has no introspection data")

    script = """if True:
        import gi, struct
        gi.require_versions({"Gst": "1.0", "GstClRecords": "1.0"})
        from gi.repository import GLib, Gst, GstClRecords as records
        Gst.init([])
        caps = 'application/x-record-table,columns="record:int64,max:float64"'
        rows = Gst.Buffer.new_wrapped(struct.pack("<qdqd", 2**60 + 1, 0.5, 7, -2))
        sample = Gst.Sample.new(rows, Gst.Caps.from_string(caps), None, None)

        assert records.register(None) and Gst.ElementFactory.find("clanalyze")
        assert records.sample_get_columns(sample) == ["record", "max"]
        assert records.sample_get_regions(sample) == []
        assert records.sample_get_doubles(sample, "max") == [0.5, -2]
        assert records.sample_get_integers(sample, "record") == [2**60 + 1, 7]
        try:
            records.sample_get_integers(sample, "max")
        except GLib.Error as error:
            print(error.message)
    """
    paths = dict(
        GI_TYPELIB_PATH=str(typelibs[0].parent),
        LD_LIBRARY_PATH=str(installed.find(LIBRARY).parent),
    )
    assert "read it as doubles" in run_python(installed, "-c", script, **paths)


def test_the_command_runs(installed):
    assert "(default)" in installed.call(installed.find(COMMAND))


def test_the_set_up_check_runs(installed):
    line = (
        "device=0 card=sim card-options=rate=0 length=100 backlog=1M num-records=20000"
    )
    report = installed.call(installed.find(CHECK), *line.split())
    assert "Every check has passed" in report


def test_each_command_has_a_manual_page(installed):
    for command in (COMMAND, CHECK):
        assert installed.find(f"{command}.1*").parent.name == "man1"


@pytest.mark.parametrize("name", [PLUGIN, CHECK])
def test_the_library_is_found_by_a_relative_path(installed, name):
    loaded = installed.call("ldd", installed.find(name))
    path = re.search(rf"{LIBRARY} => (.*) \(", loaded)[1]
    assert Path(path).samefile(installed.find(LIBRARY))


def test_no_file_leads_back_to_the_checkout_or_the_build(installed):
    folders = map(re.escape, filter(None, [str(CHECKOUT), installed.build]))
    # Not within the relative names of source files, which logs show.
    way_back = re.compile(os.fsencode(rf"(?<![.\w])({'|'.join(folders)})\b"))

    for path in filter(Path.is_file, installed.root.rglob("*")):
        assert path.resolve().is_relative_to(installed.root.resolve())
        content = path.read_bytes()
        if content.startswith(b"\x7fELF"):
            rpaths = re.findall(r"R\w*PATH.*\[(.*)\]", call("readelf", "-d", path))
            relative = [p for p in ":".join(rpaths).split(":") if "ORIGIN" in p]
            if path.name == CHECK:
                assert all(p.startswith("$ORIGIN/../") for p in relative)
            else:
                assert relative == (["$ORIGIN/.."] if path.name == PLUGIN else [])
            call("strip", "--strip-debug", "-o", "stripped", path)
            content = Path("stripped").read_bytes()
        elif path.suffix == ".pc":
            content = re.sub(rb"^prefix=.*", b"", content)
        assert not way_back.search(content), path


def test_pkg_config_leads_to_the_installed_files(installed):
    flags = installed.flags("--cflags", "--libs")
    assert f"-I{installed.find('gstclrecords.h').parents[2]}" in flags
    assert f"-L{installed.find(LIBRARY).parent}" in flags


def test_every_public_header_is_installed(installed):
    public = sorted((CHECKOUT / "gst/clrecords").glob("*.h"))
    assert [path.name for path in installed.headers] == [path.name for path in public]


def test_the_library_exports_what_the_headers_declare(installed):
    exported = symbols(installed.find(LIBRARY), "--dynamic", "--defined-only")
    assert "gst_clrecords_register" in exported
    assert exported == declared_functions(installed.headers)


@pytest.mark.parametrize("name", [LIBRARY, COMMAND, CHECK])
def test_a_loader_of_opencl_1_2_has_all_that_is_imported(installed, name):
    Path("source.c").write_text("#include <CL/cl.h>\n")
    flags = call("pkg-config", "--cflags", "OpenCL").split()
    call("cc", "-E", "-DCL_TARGET_OPENCL_VERSION=120", *flags, "source.c", "-o", "all")
    declared = set(re.findall(r"\bcl[A-Z]\w+", Path("all").read_text()))
    needed = symbols(installed.find(name), "--dynamic", "--undefined-only")
    imported = set(re.findall(r"\bcl[A-Z]\w+", " ".join(needed)))

    assert "clCreateBuffer" in imported and "clSVMAlloc" not in declared
    assert imported - declared == set()


def test_the_plugin_exports_only_its_entry_points(installed):
    assert symbols(installed.find(PLUGIN), "--dynamic", "--defined-only") == {
        "gst_plugin_clrecords_get_desc",
        "gst_plugin_clrecords_register",
    }


@pytest.mark.parametrize("compiler, version", [(C, 300), (CXX, 110)], ids=["C", "C++"])
def test_each_header_compiles_alone(installed, compiler, version):
    flags = [*installed.flags("--cflags"), "-fsyntax-only"]
    for header in installed.headers:
        compile_silently(compiler, flags, [header])
        if "<CL/" in header.read_text():
            target = f"-DCL_TARGET_OPENCL_VERSION={version}"
            compile_silently(compiler, flags, [header], target)


def test_cpp_calls_the_functions_by_their_c_names(installed):
    functions = declared_functions(installed.headers)
    code = "".join(f"auto use_{name} = {name};\n" for name in functions)
    flags = installed.flags("--cflags")

    compile_silently(CXX, flags, installed.headers * 2, "-c", "-oall.o", code=code)
    assert symbols("all.o", "--undefined-only") == functions


def test_the_card_module_builds_as_its_page_says_and_loads(installed):
    page = (CHECKOUT / "docs/cards.md").read_text()
    command = re.search(r"(?m)^cc (.*\\\n)*.*", page)[0]
    for name in ("cardmodule.c", "vendor.h"):
        shutil.copy(CHECKOUT / "docs/examples" / name, name)
    vendor = [CHECKOUT / "tests/examples/vendor.c", "-DCL_TARGET_OPENCL_VERSION=120"]
    call("cc", "-c", "-fPIC", "-I.", *vendor, *installed.flags("--cflags"))
    call("ar", "rc", "libyourvendor.a", "vendor.o")

    assert installed.call("sh", "-c", f"{command} -L.") == ""

    # test_card_module.py runs it. This error shows that it reaches the library.
    line = "directgmasrc card=./cardmodule.so card-options=board=16 ! fakesink"
    error = refusal(line, env=installed.environment)
    assert "board" in error and "15" in error
