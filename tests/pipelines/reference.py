"""What the elements must compute, in NumPy, and how close they must come."""

import re
import warnings
from typing import NamedTuple

import numpy as np

DEFAULT_MEASURES = "mean,std,min,max,argmax"
ACCURACY = 1e-5
FLOAT_STEP = 2.0**-23


class Expected(NamedTuple):
    values: np.ndarray
    tolerance: np.ndarray = 0


def assert_close(actual, expected, what="values"):
    """NaNs and infinities must match exactly."""
    values, tolerance = expected
    assert actual.shape == values.shape, what
    with np.errstate(invalid="ignore"):
        good = np.isfinite(values) & (abs(actual - values) <= tolerance)
    good |= (actual == values) | (np.isnan(actual) & np.isnan(values))
    assert good.all(), (
        f"{what}: {np.count_nonzero(~good)} of {good.size} are wrong, first at "
        f"{np.argwhere(~good)[0]}: {actual[~good][:4]}, not {values[~good][:4]}"
    )


def assert_table(actual, expected):
    assert list(actual) == list(expected)
    for name, column in expected.items():
        assert_close(actual[name], column, name)


# Sums.


def whole_windows(numbers, records, step=None):
    """Returns the number of each sum that has all its records among `numbers`,
    and the position there of its first."""
    step = step or records
    numbers = np.asarray(numbers, np.int64)
    starts = np.arange(max(len(numbers) - records + 1, 0))
    starts = starts[numbers[starts] % step == 0]
    starts = starts[numbers[starts + records - 1] - numbers[starts] == records - 1]
    return numbers[starts] // step, starts


def sums(x, records=4, step=None, average=False, threshold=None,
         polarity="positive", fill=None, numbers=None, dtype="<f4"):
    """The output of clrecordaccum. `numbers` are those of the records `x`."""
    is_float = x.dtype.kind == "f"
    x = x.astype(np.float64 if is_float else np.int64)
    if threshold is not None:
        fill = threshold if fill is None else fill
        if is_float:
            threshold, fill = float(np.float32(threshold)), float(np.float32(fill))
        beyond = x < threshold if polarity == "positive" else x > threshold
        x = np.where(beyond, x.dtype.type(fill), x)

    if records == 0:
        records, starts = len(x), [0]
    else:
        numbers = np.arange(len(x)) if numbers is None else numbers
        starts = whole_windows(numbers, records, step)[1]

    def add_up(samples):
        totals = [samples[i:i + records].sum(axis=0) for i in starts]
        totals = np.array(totals, samples.dtype).reshape(-1, *x.shape[1:])
        return totals / records if average else totals

    with np.errstate(invalid="ignore"):
        totals = add_up(x)
    if is_float:
        return Expected(totals, 8 * FLOAT_STEP * add_up(abs(x)))
    if average:
        # One rounding, and OpenCL's division, which may be 2.5 steps out.
        return Expected(totals, 3 * FLOAT_STEP * abs(totals))
    return Expected(totals.astype(dtype))


# Measures.

MEASURE = re.compile(r"(?:(\w+)=)?(\w+)(?:\((.*?)\))?(?:\[(.*?)\])?(?:,|$)")


def _select(ranges, length):
    chosen = np.zeros(length, bool)
    for text in ranges.split("+"):
        chosen[slice(*(int(end) if end else None for end in text.split(":")))] = True
    return chosen


def _rms(y):
    return np.sqrt(np.mean(y**2, axis=-1))


def _measure(name, x, y, seen, limits):
    x, y = x[:, seen], y[:, seen]
    if name in ("argmin", "argmax"):
        return Expected(getattr(y, name)(axis=-1) + seen.argmax())
    if name == "clipped":
        return Expected(((x <= limits[0]) | (x >= limits[1])).sum(axis=-1))

    # The reference's own rounding matters where y is all but zero.
    slack = 1e-13 * abs(np.nan_to_num(x, posinf=0, neginf=0)).max(axis=-1)
    if name in ("std", "noise"):
        spread = (y if name == "std" else x).std(axis=-1)
        return Expected(spread, ACCURACY * spread + slack)

    tolerance = ACCURACY * _rms(np.nan_to_num(y, posinf=0, neginf=0)) + slack
    if name == "area":
        return Expected(y.sum(axis=-1), tolerance * y.shape[-1])
    if name == "baseline":
        return Expected(x.mean(axis=-1), tolerance)
    if name == "rms":
        return Expected(_rms(y), tolerance)
    return Expected(getattr(y, name)(axis=-1), tolerance)


def _measure_all(records, measure, baseline, polarity):
    length = records.shape[-1]
    x = records.reshape(-1, length).astype(np.float64)
    if ":" in str(baseline):
        quiet = _select(baseline, length)
        level = x[:, quiet].mean(axis=-1, keepdims=True)
    else:
        quiet, level = None, float(baseline)
    y = x - level if polarity == "positive" else level - x

    columns = {}
    for label, name, arguments, span in MEASURE.findall(measure):
        seen = _select(span or ":", length)
        limits = None
        if arguments:
            limits = [float(text) for text in arguments.split(",")]
        elif name == "clipped":
            limits = np.iinfo(records.dtype).min, np.iinfo(records.dtype).max

        if name == "baseline" and quiet is None:
            column = Expected(np.full(len(x), level))
        elif name in ("baseline", "noise"):
            column = _measure(name, x, y, seen & quiet, limits)
        else:
            column = _measure(name, x, y, seen, limits)
        columns[label or name] = column
    return columns


def _keys(numbers, channels):
    keys = {"record": Expected(np.repeat(numbers, channels))}
    if channels > 1:
        keys["channel"] = Expected(np.tile(np.arange(channels), len(numbers)))
    return keys


def _summarise(columns, numbers, channels, batch):
    batches, sizes = np.unique(numbers // batch, return_counts=True)
    table = _keys(batches * batch, channels)
    table["records"] = Expected(np.repeat(sizes, channels))

    def reduce(function, values):
        parts = np.split(values.reshape(-1, channels), np.cumsum(sizes))[:-1]
        return np.array([function(part, axis=0) for part in parts]).ravel()

    for name, (values, tolerance) in columns.items():
        tolerance = reduce(np.nanmax, tolerance + 1e-12 * abs(values))
        for statistic in ("mean", "std", "min", "max"):
            result = reduce(getattr(np, "nan" + statistic), values)
            table[f"{name}_{statistic}"] = Expected(result, tolerance)
    return table


def measures(x, measure=DEFAULT_MEASURES, baseline=0, polarity="positive",
             batch=None, numbers=None):
    """The table of clanalyze. `numbers` are those of the records `x`."""
    numbers = np.arange(len(x)) if numbers is None else np.asarray(numbers)
    channels = x.shape[1] if x.ndim == 3 else 1
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        columns = _measure_all(x, measure, baseline, polarity)
        if batch:
            return _summarise(columns, numbers, channels, batch)
    return {**_keys(numbers, channels), **columns}
