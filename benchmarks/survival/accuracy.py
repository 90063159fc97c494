"""Held-out accuracy against randomForestSRC, and model size against every peer. Prints Markdown."""

import numpy as np
from cohorts import Cohort, nhanes, real_cohorts, shuffled
from forests import Job, Peer, Run, find_peers, parse_arguments, print_header, print_row, run_ours

from helpers.survival import concordance_index, integrated_brier_score

SPLITS = 10
TREES = 200


def held_out_scores(job: Job, run: Run) -> tuple[float, float]:
    test = job.y[job.training_rows :]
    return (
        concordance_index(test.time, test.event, run.risk),
        integrated_brier_score(test.time, test.event, run.survival, job.times, censoring_from=job.y),
    )


def compare_accuracy(name: str, cohort: Cohort, peer: Peer) -> None:
    """Both forests get the same 70/30 splits, and are scored by the same code."""
    X, y = cohort
    times = np.linspace(*y.time[y.event == 1].quantile([0.05, 0.95]), 100)
    jobs = [Job(*shuffled(cohort, seed), round(0.7 * len(X)), times, TREES, seed) for seed in range(SPLITS)]
    ours = np.array([held_out_scores(job, run_ours(job)) for job in jobs])
    theirs = np.array([held_out_scores(job, peer.run(job)) for job in jobs])
    cells = []
    for own, other in zip(ours.T, theirs.T, strict=True):
        error = (own - other).std(ddof=1) / np.sqrt(SPLITS)
        cells += [f"{own.mean():.4f}", f"{other.mean():.4f}", f"{(own - other).mean():+.4f} ({error:.4f})"]
    print_row(name, f"{len(X):,}", *cells)


def compare_size(cohort: Cohort, peers: list[Peer]) -> None:
    job = Job(*shuffled(cohort, 0), training_rows=6000, times=np.array([5.0, 10.0]), trees=10)
    ours = run_ours(job)
    print_header("10 trees on 6,000 NHANES rows", "leaves a tree", "saved size, MB", "times ours")
    for name, run in [("ours", ours), *((peer.name, peer.run(job)) for peer in peers)]:
        print_row(
            f"{name} {run.version}".strip(),
            f"{run.leaves:.0f}",
            f"{run.size / 1e6:.2f}",
            f"{run.size / ours.size:.1f}",
        )


def main() -> None:
    arguments = parse_arguments(__doc__)
    peers = find_peers(arguments)
    print_header(
        "data", "rows", "C-index, ours", "randomForestSRC", "difference (SE)",
        "integrated Brier, ours", "randomForestSRC", "difference (SE)",
    )  # fmt: skip
    for name, cohort in real_cohorts(arguments.nhanes, arguments.rscript):
        compare_accuracy(name, cohort, peers["rfsrc"])
    compare_size(nhanes(arguments.nhanes), list(peers.values()))


if __name__ == "__main__":
    main()
