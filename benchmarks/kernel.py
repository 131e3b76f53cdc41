"""Ten Lloyd iterations from the same centres, against scikit-learn and faiss.

    python -m benchmarks.kernel [--threads 1 2]

Each side clusters the same beam of weight vectors on the same number of threads: Clustune runs the
states side by side, and the peers run them in turn, each on all threads. The peers are Euclidean,
and their time includes applying the weights.
"""

import argparse
from functools import partial
from timeit import Timer

import faiss
import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from clustune.engine.base.threads import run_all, set_threads
from clustune.engine.kernels.kmeans import kmeans
from clustune.engine.kernels.points import Points

ITERATIONS = 10
BEAM = 4
SIZES = [(800, 18, 4), (800, 18, 20), (20_000, 16, 26), (200_000, 32, 10), (1_000_000, 20, 8)]


def scikit_learn(rows, start, beam):
    for scale in np.sqrt(beam).astype(np.float32):
        peer = KMeans(len(start), init=start * scale, max_iter=ITERATIONS, tol=0, copy_x=False)
        peer.fit(rows * scale)


def faiss_kmeans(rows, start, beam):
    for scale in np.sqrt(beam).astype(np.float32):
        peer = faiss.Kmeans(
            rows.shape[1], len(start), niter=ITERATIONS, max_points_per_centroid=len(rows)
        )
        peer.train(rows * scale, init_centroids=start * scale)


def clustune(points, start, beam, p):
    fit = partial(kmeans, points, start=start, p=p, iterations=ITERATIONS, settled_share=0)
    run_all(fit, beam, points.numbers.size * len(start))


def milliseconds(function, *arguments):
    timer = Timer(partial(function, *arguments))
    repeats = int(np.clip(0.5 / timer.timeit(1), 2, 200))
    return 1000 * min(timer.repeat(repeats, 1)) / BEAM


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    print("| Rows × columns, k | Threads | scikit-learn | faiss | Manhattan | Euclidean |")
    print("|---|---|---|---|---|---|")
    for threads in parser.parse_args().threads:
        set_threads(threads)
        for count, width, k in SIZES:
            rng = np.random.default_rng(0)
            rows = rng.random((count, width), np.float32)
            start, beam = rows[:k].copy(), list(rng.dirichlet(np.full(width, 4.0), BEAM))
            points = Points.of_numbers(rows)
            clustune(points, start, beam, 1)
            ours = [milliseconds(clustune, points, start, beam, p) for p in (1, 2)]
            with threadpool_limits(threads):
                peers = [milliseconds(f, rows, start, beam) for f in (scikit_learn, faiss_kmeans)]
            cells = [f"{ms:.3g} ms" for ms in peers]
            cells += [f"{ms:.3g} ms, {min(peers) / ms:.1f}×" for ms in ours]
            print(f"| {count:,} × {width}, {k} | {threads} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
