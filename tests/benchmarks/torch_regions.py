"""Print the seconds that PyTorch takes for a batch's statistics of regions:
eagerly on the first line, and under torch.compile on the second.

Usage: torch_regions.py RECORDS LENGTH REGIONS_CSV

The file has the columns name,from,to,baseline, with baselines such as 0:5+20:25
and no negative ends.
"""

import csv
import statistics
import sys
import time

import torch

ROUNDS = 7
REPETITIONS = 20


def read_regions(path):
    """Returns the samples of each region, and those of each baseline."""
    regions, baselines = [], []
    with open(path, newline="") as file:
        for row in csv.DictReader(file):
            regions.append(list(range(int(row["from"]), int(row["to"]))))
            samples = set()
            for window in row["baseline"].split("+"):
                samples.update(range(*map(int, window.split(":"))))
            baselines.append(sorted(samples))
    return regions, baselines


def pad(lists):
    """Returns a row of indices for each list, and a mask that is 0 on padding.
    That repeats the first index, so it changes no minimum or maximum."""
    width = max(map(len, lists))
    indices = [row + row[:1] * (width - len(row)) for row in lists]
    mask = [[1.0] * len(row) + [0.0] * (width - len(row)) for row in lists]
    return torch.tensor(indices, device="cuda"), torch.tensor(mask, device="cuda")


def make_analysis(regions, baselines):
    """Returns a function from records to statistics x regions x measures."""
    inside, inside_mask = pad(regions)
    beside, beside_mask = pad(baselines)
    indices = torch.cat([inside, beside], dim=1)
    width, starts = inside.shape[1], inside[:, 0]
    inside_weights = inside_mask / inside_mask.sum(dim=1, keepdim=True)
    beside_weights = beside_mask / beside_mask.sum(dim=1, keepdim=True)

    def analyse(records):
        samples = records.index_select(1, indices.flatten()).view(-1, *indices.shape)
        x = samples[:, :, :width]
        level = (samples[:, :, width:] * beside_weights).sum(dim=2)
        mean = (x * inside_weights).sum(dim=2)
        std = ((x - mean[:, :, None]).square() * inside_weights).sum(dim=2).sqrt()
        top, where = x.max(dim=2)
        argmax = (where + starts).float()
        rows = torch.stack(
            [mean - level, std, x.amin(dim=2) - level, top - level, argmax], dim=2
        )
        spread, centre = torch.std_mean(rows, dim=0, unbiased=False)
        return torch.stack([centre, spread, rows.amin(dim=0), rows.amax(dim=0)])

    return analyse


def median_seconds(analyse, records):
    def time_round():
        start = time.perf_counter()
        for _ in range(REPETITIONS):
            analyse(records).cpu()
        return (time.perf_counter() - start) / REPETITIONS

    time_round()
    return statistics.median(time_round() for _ in range(ROUNDS))


def main():
    count, length = map(int, sys.argv[1:3])
    records = torch.randn(count, length, dtype=torch.float32, device="cuda")
    analyse = make_analysis(*read_regions(sys.argv[3]))

    print(median_seconds(analyse, records), flush=True)
    print(median_seconds(torch.compile(analyse), records))


if __name__ == "__main__":
    main()
