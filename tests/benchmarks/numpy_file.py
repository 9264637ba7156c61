"""Print the seconds that NumPy takes to sum and measure a file's records.

Usage: numpy_file.py RECORDS.npy RESULTS.csv N
"""

import statistics
import sys
import time

import numpy as np

ROUNDS = 3
BLOCK_SUMS = 20


def analyse(path, results, n):
    records = np.load(path, mmap_mode="r")
    groups = records.reshape(-1, n, records.shape[1])
    rows = []
    for first in range(0, len(groups), BLOCK_SUMS):
        y = groups[first:first + BLOCK_SUMS].sum(axis=1, dtype=np.float32)
        numbers = first + np.arange(len(y))
        columns = numbers, y.mean(1), y.std(1), y.min(1), y.max(1), y.argmax(1)
        rows.append(np.column_stack(columns))
    header = "record,mean,std,min,max,argmax"
    np.savetxt(results, np.vstack(rows), "%.17g", ",", header=header, comments="")


def main():
    def time_round():
        start = time.perf_counter()
        analyse(sys.argv[1], sys.argv[2], int(sys.argv[3]))
        return time.perf_counter() - start

    print(statistics.median(time_round() for _ in range(ROUNDS)))


if __name__ == "__main__":
    main()
