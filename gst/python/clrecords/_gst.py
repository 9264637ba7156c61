# SPDX-License-Identifier: LGPL-2.1-or-later
"""Starts GStreamer, and converts between its values and Python's."""

import numbers
import os
import re
from typing import Any

import gi

from ._errors import Error

gi.require_version("Gst", "1.0")
gi.require_version("GstBase", "1.0")
from gi.repository import GLib, GObject, Gst, GstBase  # noqa: E402

__all__ = ["GLib", "GObject", "Gst", "GstBase"]

# The parts of a structure's text, in which a type stands in parentheses.
_QUOTED = r'"(?:\\.|[^"\\])*"'
_FIELD = re.compile(rf', ([^=]+)=(\(\w+\))?(<(?:{_QUOTED}|[^">])*>|{_QUOTED}|[^,;]+)')
_ITEM = re.compile(rf"(\(\w+\))?({_QUOTED}|[^, ]+)")

_INTEGERS = (
    GObject.TYPE_INT,
    GObject.TYPE_UINT,
    GObject.TYPE_INT64,
    GObject.TYPE_UINT64,
)

_starter: int | None = None  # the process in which GStreamer was started


def is_forked() -> bool:
    """Neither GStreamer's threads nor an OpenCL driver survive a fork."""
    return _starter not in (None, os.getpid())


def start() -> None:
    global _starter

    if is_forked():
        raise Error(
            "This process was forked from one that had used clrecords, and OpenCL "
            'does not survive that: start it with multiprocessing\'s method "spawn"'
        )
    _starter = os.getpid()
    Gst.init([])
    if not Gst.ElementFactory.find("recordparse"):
        raise Error(
            "GStreamer does not find the plugin clrecords: install it, and set "
            "GST_PLUGIN_PATH to its folder before Python starts"
        )


def make_element(factory: str, /, **properties: object) -> Gst.Element:
    element = Gst.ElementFactory.make(factory)
    if not element:
        raise Error(f"GStreamer has no element {factory}: install its plugin")
    for name, value in properties.items():
        set_property(element, name, value)
    return element


def get_kind(element: Gst.Element) -> str:
    """The name that stands for the element in a launch line."""
    return str(element.get_factory().get_name())


def list_elements(pipeline: Gst.Bin) -> list[Gst.Element]:
    """Those of the launch line, in its order. An element's own parts are left out."""
    return list(reversed(pipeline.children))


def list_upstream(element: Gst.Element) -> list[Gst.Element]:
    """The elements that lead to `element`, from the first one on."""
    chain: list[Gst.Element] = []
    while element.sinkpads and (peer := element.sinkpads[0].get_peer()):
        element = peer.get_parent_element()
        if not element or element in chain:
            break
        chain.insert(0, element)
    return chain


def find_property(element: Gst.Element, name: str) -> GObject.ParamSpec:
    spec = element.find_property(name.replace("_", "-"))
    if not spec:
        names = ", ".join(sorted(other.name for other in element.list_properties()))
        raise Error(f"{get_kind(element)} has no property {name}: choose from {names}")
    return spec


def _format_value(value: Any) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, (list, tuple)) or getattr(value, "ndim", 0) > 0:
        return ",".join(map(_format_value, value))
    return str(value)


def check_utf8(text: str) -> None:
    try:
        text.encode()
    except UnicodeError:
        raise Error(f"GStreamer takes only UTF-8, which {text!a} is not") from None


def _is_whole(value: Any) -> bool:
    return isinstance(value, numbers.Real) and float(value).is_integer()


def set_property(element: Gst.Element, name: str, value: Any) -> None:
    """Takes what a launch line takes, or None for the default."""
    spec = find_property(element, name)
    text = _format_value(value)

    check_utf8(text)
    if not spec.flags & GObject.ParamFlags.WRITABLE:
        raise Error(f"The property {spec.name} of {get_kind(element)} is read-only")
    if value is None:
        default = make_element(get_kind(element)).get_property(spec.name)
        element.set_property(spec.name, default)
    elif spec.value_type == GObject.TYPE_STRING:
        element.set_property(spec.name, text)
    else:
        words = [get_kind(element), f"{spec.name}={text}"]
        try:
            if spec.value_type in _INTEGERS and _is_whole(value):
                # As text, 1e6 would be refused, and 2**32 would silently become 0.
                element.set_property(spec.name, int(value))
            else:
                # Only the parser of launch lines reports a text that it cannot convert.
                Gst.parse_launchv_full(words, None, Gst.ParseFlags.FATAL_ERRORS)
                Gst.util_set_object_arg(element, spec.name, text)
        except (GLib.Error, OverflowError, TypeError):
            raise Error(f"{words[0]} does not take {words[1]}") from None


def _read_value(kind: str, text: str) -> Any:
    if text.startswith("<"):
        items = _ITEM.findall(text[1:-1])
        return [_read_value(own_kind or kind, item) for own_kind, item in items]
    if kind == "(fraction)":
        numerator, denominator = map(int, text.split("/"))
        return numerator / denominator
    if kind == "(structure)":
        return _read_text(_read_value("(string)", text))
    return Gst.Structure.from_string(f"s, value={kind}{text}")[0].get_value("value")


def _read_text(structure: str) -> dict[str, Any]:
    fields = _FIELD.findall(structure)
    return {name: _read_value(kind, text) for name, kind, text in fields}


def read_fields(source: "Gst.Caps | Gst.Structure") -> dict[str, Any]:
    """Goes through text, since PyGObject gives arrays and fractions only where
    GStreamer's overrides for it are installed."""
    return _read_text(source.to_string())
