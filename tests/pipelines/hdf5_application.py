"""An application that runs hdf5sink, and uses h5py itself. Its argument names one
of the functions below, whose assertions are those of test_hdf5_provenance.py."""

import sys

import gi
import h5py
import numpy as np

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst  # noqa: E402

CAPS = "application/x-records,format=S16LE,length=16,parsed=true"
SOURCE = f"appsrc name=source caps={CAPS} format=time"


def push(pipeline, first, end):
    samples = np.repeat(np.arange(first, end, dtype="<i2"), 16)
    buffer = Gst.Buffer.new_wrapped(samples.tobytes())
    buffer.offset, buffer.offset_end = first, end
    pipeline.get_by_name("source").emit("push-buffer", buffer)


def finish(pipeline):
    pipeline.get_by_name("source").emit("end-of-stream")
    kinds = Gst.MessageType.EOS | Gst.MessageType.ERROR
    return pipeline.get_bus().timed_pop_filtered(100 * Gst.SECOND, kinds)


def await_record(path, number):
    while True:
        try:
            with h5py.File(path) as file:
                if number in file["data/record"][: file["data"].attrs["valid_rows"]]:
                    return
        except (OSError, KeyError):
            pass


def change_a_cut():
    pipeline = Gst.parse_launch(
        f"{SOURCE} ! clanalyze name=cut measure=max where=max>2 "
        "! hdf5sink location=run-%d.h5 max-time=0.5"
    )
    cut = pipeline.get_by_name("cut")
    pipeline.set_state(Gst.State.PLAYING)
    push(pipeline, 0, 10)
    await_record("run-0.h5", 9)
    cut.props.where = "max>14"
    cut.props.where = "max>14"
    cut.props.where = "max>nonsense"
    push(pipeline, 10, 20)
    assert finish(pipeline).type == Gst.MessageType.EOS
    pipeline.set_state(Gst.State.NULL)


def drop_sums():
    pipeline = Gst.parse_launch(
        f"{SOURCE} ! clrecordaccum name=add records=2 ! identity name=between "
        "! hdf5sink name=keeper location=run.h5"
    )

    def drop(pad, info):
        is_dropped = info.get_buffer().offset == 4
        return Gst.PadProbeReturn.DROP if is_dropped else Gst.PadProbeReturn.OK

    pad = pipeline.get_by_name("between").get_static_pad("sink")
    pad.add_probe(Gst.PadProbeType.BUFFER, drop)
    pipeline.set_state(Gst.State.PLAYING)
    for first, end in [(0, 4), (8, 12), (12, 14)]:
        push(pipeline, first, end)
    assert finish(pipeline).type == Gst.MessageType.EOS
    pipeline.set_state(Gst.State.NULL)


def only_pause():
    pipeline = Gst.parse_launch(f"{SOURCE} ! hdf5sink location=run.h5")
    pipeline.set_state(Gst.State.PAUSED)
    push(pipeline, 0, 3)
    pipeline.get_state(Gst.CLOCK_TIME_NONE)
    h5py.File("run.h5").close()
    pipeline.set_state(Gst.State.NULL)


def fail_upstream():
    pipeline = Gst.parse_launch(
        f"{SOURCE} ! identity error-after=2 ! hdf5sink location=run.h5"
    )
    pipeline.set_state(Gst.State.PLAYING)
    push(pipeline, 0, 3)
    await_record("run.h5", 2)
    push(pipeline, 3, 6)
    assert pipeline.get_bus().timed_pop_filtered(100 * Gst.SECOND, Gst.MessageType.EOS)
    pipeline.set_state(Gst.State.NULL)


def go_on_after_an_error():
    with open("run.h5", "w") as file:
        file.write("precious")
    pipeline = Gst.parse_launch(f"{SOURCE} ! hdf5sink location=run.h5 overwrite=true")
    pipeline.set_state(Gst.State.PLAYING)
    pipeline.post_message(Gst.Message.new_error(pipeline, GLib.Error("other"), ""))
    assert pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)
    push(pipeline, 0, 3)
    message = finish(pipeline)
    pipeline.set_state(Gst.State.NULL)

    assert message.type == Gst.MessageType.ERROR
    assert "nothing is recorded" in message.parse_error()[0].message
    with open("run.h5") as file:
        assert file.read() == "precious"


def share_the_library():
    line = f"bin.( {SOURCE} ! queue name=q ) bin.( queue name=r ! fakesink )"
    line += " q. ! tee name=t ! r. t. ! queue ! hdf5sink name=ours location=run.h5"
    first, second = Gst.parse_launch(line), Gst.parse_launch(line)
    first.set_state(Gst.State.PLAYING)
    with h5py.File("own.h5", "w") as own:
        for i in range(200):
            push(first, i, i + 1)
            own[str(i)] = np.arange(i)
        await_record("run.h5", 199)

        assert second.set_state(Gst.State.PAUSED) == Gst.StateChangeReturn.FAILURE
        message = second.get_bus().pop_filtered(Gst.MessageType.ERROR)
        assert "another pipeline" in message.parse_error()[0].message
        second.set_state(Gst.State.NULL)
        first.set_state(Gst.State.NULL)
        assert own["199"][:].tolist() == list(range(199))

    with h5py.File("run.h5") as file:
        assert file.attrs["complete"] == 0
        again = Gst.parse_launch(file.attrs["pipeline"])
    again.set_state(Gst.State.PLAYING)
    push(again, 0, 1)
    message = finish(again)
    assert message.src.name == "ours"
    assert "run.h5 exists" in message.parse_error()[0].message
    again.set_state(Gst.State.NULL)


Gst.init([])
globals()[sys.argv[1]]()
