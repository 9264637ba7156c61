"""Print the seconds that torch.compile takes to sum int16 records into floats.

Usage: torch_sum.py RECORDS LENGTH N
"""

import statistics
import sys
import time

import torch

ROUNDS = 7
REPETITIONS = 100


def main():
    count, length, n = map(int, sys.argv[1:])
    shape = (count // n, n, length)
    records = torch.randint(-32768, 32768, shape, dtype=torch.int16, device="cuda")
    add_up = torch.compile(lambda x: x.sum(dim=1, dtype=torch.float32))

    def time_round():
        start = time.perf_counter()
        for _ in range(REPETITIONS):
            add_up(records)
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / REPETITIONS

    time_round()
    print(statistics.median(time_round() for _ in range(ROUNDS)))


if __name__ == "__main__":
    main()
