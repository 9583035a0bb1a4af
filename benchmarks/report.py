"""Wall time of `textclust cluster`, from the file to the report, in a new process."""

import gzip
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.commands import time_python
from benchmarks.measurement import print_table, run_in_subprocesses

COPIES = 10


def benchmark_report(texts: Path):
    """`textclust cluster` on a TSV file with a header, such as 20 Newsgroups, and on ten times it."""
    is_compressed = texts.suffix == ".gz"
    compress, decompress = (gzip.compress, gzip.decompress) if is_compressed else (bytes, bytes)
    header, *lines = decompress(texts.read_bytes()).splitlines()
    with tempfile.TemporaryDirectory() as directory:
        small, large = Path(directory, "small.tsv"), Path(directory, "large.tsv" + ".gz" * is_compressed)
        small.write_bytes(b"\n".join([header, *lines[:: max(1, len(lines) // 6000)]]))
        large.write_bytes(compress(header + b"\n") + compress(b"\n".join(lines) + b"\n") * COPIES)
        # The first run compiles the kernels.
        _time_command(small, [], Path(directory, "first"))
        runs = {
            "-k 20": (texts, ["-k", 20]),
            f"-k 20, {COPIES} times the input": (large, ["-k", 20]),
            "without -k": (texts, []),
        }
        jobs = [(*run, Path(directory, str(number))) for number, run in enumerate(runs.values())]
        rows = [{**result, "peak MB": peak} for result, peak in run_in_subprocesses(_time_command, jobs)]
    table = pd.DataFrame(rows, index=list(runs))
    print_table(table)
    print(f"{COPIES} times the input takes {table.seconds.iloc[1] / table.seconds.iloc[0]:.1f} times as long")


def _time_command(texts, options, output):
    seconds = time_python("-m", "textclust", "cluster", texts, *options, "-o", output)
    clusters = pd.read_csv(output / "clusters.csv").cluster
    size = (output / "report.html").stat().st_size / 1e6
    return {"documents": len(clusters), "k": clusters.max() + 1, "seconds": seconds, "report MB": size}
