"""Print the seconds that SciPy takes for a record's peaks, and their mean number.

Usage: scipy_peaks.py FLOATS.raw LENGTH PROMINENCE
"""

import statistics
import sys
import timeit

import numpy as np
from scipy.signal import find_peaks

ROUNDS = 5


def main():
    records = np.fromfile(sys.argv[1], "<f4").reshape(-1, int(sys.argv[2]))
    prominence = float(sys.argv[3])

    def count_peaks():
        return sum(len(find_peaks(x, prominence=prominence)[0]) for x in records)

    seconds = statistics.median(timeit.repeat(count_peaks, number=1, repeat=ROUNDS))
    print(seconds / len(records), count_peaks() / len(records))


if __name__ == "__main__":
    main()
