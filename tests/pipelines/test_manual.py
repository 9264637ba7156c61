"""The manual's links, reference and messages, against the tree and the build."""

import re
import subprocess
from pathlib import Path

import manual
from conftest import CHECKOUT
from launcher import ENVIRONMENT, PATIENCE, PROGRAM, require

DOCS = CHECKOUT / "docs"
OPTIONAL_ELEMENTS = {
    "clrecordfft",
    "hdf5sink",
    "hdf5src",
    "histogramscope",
    "recordscope",
}
GSTREAMERS_PROPERTIES = {
    *("name", "parent", "async-handling", "message-forward"),
    *("automatic-eos", "blocksize", "do-timestamp", "num-buffers", "typefind"),
}
REGENERATE = (
    "docs/reference.md is not of this build: run `meson compile -C build reference`, "
    "in a build that has the optional elements"
)


def run_tool(*line):
    return subprocess.check_output(line, env=ENVIRONMENT, timeout=PATIENCE, text=True)


def relative_links(page):
    """Each as its text, the file that it names, and the anchor in that."""
    for link in manual.links(page):
        if not re.match(r"[a-z]+:", link):
            path, _, anchor = link.partition("#")
            yield link, (page.parent / path).resolve() if path else page, anchor


def test_every_link_resolves():
    broken = [
        f"{page.name}: {link}"
        for page in manual.PAGES
        for link, target, anchor in relative_links(page)
        if not target.exists() or (anchor and anchor not in manual.anchors(target))
    ]
    assert broken == []


def test_the_debian_package_has_all_that_is_linked():
    lists = " ".join(path.read_text() for path in DOCS.glob("debian/*install"))
    patterns = [word for word in lists.split() if word.startswith("docs/")]
    shipped = {path for pattern in patterns for path in CHECKOUT.glob(pattern)}
    missing = [
        f"{page.name}: {link}"
        for page in manual.PAGES
        for link, target, _ in relative_links(page)
        if shipped.isdisjoint([target, target.parent]) and target != manual.PAGES[0]
    ]
    assert missing == []


def test_the_readme_links_every_page():
    readme, *pages = manual.PAGES
    assert set(pages) - {target for _, target, _ in relative_links(readme)} == set()


def test_the_reference_is_of_this_build():
    run_tool(require("CLRECORDS_REFERENCE_WRITER"), "reference.md")
    built = manual.sections(Path("reference.md").read_text("utf-8"))
    kept = manual.sections((DOCS / "reference.md").read_text("utf-8"))

    assert set(kept) == set(built) | OPTIONAL_ELEMENTS, REGENERATE
    for name, text in built.items():
        assert kept[name].splitlines() == text.splitlines(), REGENERATE


def test_the_reference_has_every_property_that_gst_inspect_shows():
    inspect = Path(PROGRAM).with_name("gst-inspect-1.0")
    kept = manual.sections((DOCS / "reference.md").read_text("utf-8"))
    missing = set()
    for element in re.findall(r"(?m)^  (\w+): ", run_tool(inspect, "clrecords")):
        text = run_tool(inspect, element)
        shown = re.findall(r"(?m)^  ([\w-]+) *: .*\n +flags:", text)
        missing |= {name for name in shown if f"| `{name}` |" not in kept[element]}
    assert {"name"} <= missing <= GSTREAMERS_PROPERTIES


def test_quoted_messages_are_in_the_source():
    """A row starts with its messages, in which … stands for what varies."""
    source = "".join(path.read_text("utf-8") for path in CHECKOUT.glob("gst/**/*.[ch]"))
    source = re.sub(r'"[\s\\]+"', "", source)
    ours = manual.sections((DOCS / "troubleshooting.md").read_text("utf-8"))
    del ours["GStreamer's own"]
    cells = re.findall(r"(?m)^\| (`.*?) \|", "\n".join(ours.values()))
    messages = re.findall(r"`(.*?)`", "".join(cells))

    assert messages
    pieces = [piece.strip() for message in messages for piece in message.split("…")]
    assert [piece for piece in pieces if piece not in source] == []
