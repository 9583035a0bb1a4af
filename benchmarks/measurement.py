"""Time and peak memory, each measurement in a new process with one thread."""

import multiprocessing
import os
import resource
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor

SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def time_call(function, *arguments, **keywords):
    start = time.perf_counter()
    return function(*arguments, **keywords), time.perf_counter() - start


def run_in_subprocesses(function, jobs, workers=1):
    """Yield each job's result and the peak memory, in MB, of the process or the program that it ran."""
    os.environ.update(SINGLE_THREAD_ENVIRONMENT)
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, context, max_tasks_per_child=1) as pool:
        yield from pool.map(_call_with_peak_memory, [function] * len(jobs), jobs)


def _call_with_peak_memory(function, arguments):
    warnings.simplefilter("ignore")
    result = function(*arguments)
    peak = max(
        resource.getrusage(scope).ru_maxrss for scope in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    return result, peak / (1e6 if sys.platform == "darwin" else 1e3)


def print_table(table):
    print(table.to_string(float_format=lambda value: f"{value:.4g}", na_rep="-"), end="\n\n", flush=True)
