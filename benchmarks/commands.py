"""Wall time of whole processes: the study, start-up and compiling."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.measurement import print_table, time_call

_CLUSTER_TR41 = (
    "import textclust as tc; tc.cluster(tc.weight(tc.load_corpus('tr41').counts, 'tf-idf'), {!r}, 10)"
)
_COMPILE_ALL_KERNELS = """
import textclust as tc
X = tc.weight(tc.load_corpus("tr41").counts, "tf-idf")
for name in tc.ALGORITHMS:
    tc.sweep(X, name, range(2, 8))
    tc.cluster(X, name, 2, **{"restarts": 1} if tc.ALGORITHMS[name].random else {})
"""


def time_python(*arguments, **environment):
    """The seconds that a new Python process takes."""
    command, environment = [sys.executable, *map(str, arguments)], {**os.environ, **environment}
    return time_call(subprocess.run, command, env=environment, check=True, capture_output=True)[1]


def time_study(corpora, weightings, workers):
    """The seconds for one seed of the study with nothing stored, and its scores."""
    code = "import sys, textclust as tc; c, w, n, file = sys.argv[1:]; "
    code += "tc.run_study(c, w, fresh=True, n_jobs=int(n)).to_csv(file)"
    with tempfile.TemporaryDirectory() as directory:
        file = Path(directory, "scores.csv")
        seconds = time_python(
            "-c", code, ",".join(corpora), ",".join(weightings), workers, file, TEXTCLUST_CACHE=directory
        )
        return seconds, pd.read_csv(file)


def compare_worker_counts(corpora, weightings):
    (one, first), (two, second) = (time_study(corpora, weightings, workers) for workers in (1, 2))
    print(f"One worker {one:.1f} s, two {two:.1f} s: {one / two:.2f}x; same scores: {first.equals(second)}")


def time_start_up():
    seconds = {"textclust --help": min(time_python("-m", "textclust", "--help") for _ in range(5))}
    with tempfile.TemporaryDirectory() as directory:
        code = _CLUSTER_TR41.format("Direct-I2")
        seconds["first clustering of tr41"] = time_python("-c", code, NUMBA_CACHE_DIR=directory)
        seconds["second clustering of tr41"] = time_python("-c", code, NUMBA_CACHE_DIR=directory)
    with tempfile.TemporaryDirectory() as directory:
        first, cached = (time_python("-c", _COMPILE_ALL_KERNELS, NUMBA_CACHE_DIR=directory) for _ in range(2))
        seconds["compiling every algorithm"] = first - cached
    print_table(pd.DataFrame({"seconds": seconds}))
