"""Print the seconds that PyTorch takes for the mean power spectrum of float
records: with a Hann window on the first line, and with none on the second.
Each is the fastest of a few ways to write it.

Usage: torch_spectrum.py RECORDS LENGTH
"""

import statistics
import sys
import time

import torch

ROUNDS = 7
REPETITIONS = 20


def by_magnitudes(spectra):
    return spectra.abs().square().mean(dim=0)


def by_norms(spectra):
    """One pass over the spectra."""
    norms = torch.linalg.vector_norm(torch.view_as_real(spectra), dim=0)
    return norms.square().sum(dim=1) / len(spectra)


def median_seconds(work):
    def time_round():
        start = time.perf_counter()
        for _ in range(REPETITIONS):
            work()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / REPETITIONS

    time_round()
    return statistics.median(time_round() for _ in range(ROUNDS))


def least_seconds(transform):
    return min(
        median_seconds(lambda: mean_power(transform()))
        for mean_power in (by_magnitudes, by_norms)
    )


def main():
    count, length = map(int, sys.argv[1:])
    records = torch.randn(count, length, dtype=torch.float32, device="cuda")
    window = torch.hann_window(length, dtype=torch.float32, device="cuda")

    print(least_seconds(lambda: torch.fft.rfft(records * window, dim=1)))
    print(least_seconds(lambda: torch.fft.rfft(records, dim=1)))


if __name__ == "__main__":
    main()
