"""Text to counts, against scikit-learn's CountVectorizer and Karypis's doc2mat."""

import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.measurement import print_table, run_in_subprocesses

#: What `doc2mat -skipnumeric` 1.0 took on the 18,821 posts of 20 Newsgroups, in an earlier run.
RECORDED_DOC2MAT = {"documents": 18_821, "CPU seconds": 9.9}
TEXTCLUST, PEER = "TextVectorizer", "CountVectorizer, no stemming"
REPEATS = 3


def benchmark_text(texts: Path):
    """Text to counts on a TSV file with a column named text. Set DOC2MAT to time that script too."""
    documents = _read_documents(texts)
    rows = {}
    for name in (TEXTCLUST, "TextVectorizer, no stemming", PEER):
        runs = list(run_in_subprocesses(_vectorize, [(texts, name)] * REPEATS))
        (seconds, terms), peak = min(runs)
        rows[name] = {"CPU seconds": seconds, "terms": terms, "peak MB": peak}
    if script := os.environ.get("DOC2MAT"):
        seconds, terms = _time_doc2mat(script, documents)
        rows["doc2mat"] = {"CPU seconds": seconds, "terms": terms}
    elif len(documents) == RECORDED_DOC2MAT["documents"]:
        rows["doc2mat (recorded, not run)"] = {"CPU seconds": RECORDED_DOC2MAT["CPU seconds"]}
    table = pd.DataFrame.from_dict(rows, orient="index").astype({"terms": "Int64"})
    table[f"times {TEXTCLUST}"] = table["CPU seconds"] / rows[TEXTCLUST]["CPU seconds"]
    print(f"{len(documents):,} documents; the best of {REPEATS} new processes, texts in memory.")
    print("doc2mat's time is one whole run, with reading and writing its files.")
    print_table(table)


def _read_documents(path):
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)["text"].tolist()


def _vectorize(path, name):
    from sklearn.feature_extraction.text import CountVectorizer

    from textclust import TextVectorizer

    documents = _read_documents(path)
    vectorizer = (
        CountVectorizer(stop_words="english") if name == PEER else TextVectorizer(stem=name == TEXTCLUST)
    )
    start = time.process_time()
    counts = vectorizer.fit_transform(documents)
    return time.process_time() - start, counts.shape[1]


def _time_doc2mat(script, documents):
    with tempfile.TemporaryDirectory() as directory:
        lines = "".join(" ".join(document.split()) + "\n" for document in documents)
        Path(directory, "texts").write_text(lines, encoding="utf-8")
        command = ["perl", Path(script).resolve(), "-skipnumeric", "texts", "texts.mat"]
        before = _get_child_cpu_seconds()
        subprocess.run(command, cwd=directory, check=True, capture_output=True)
        with Path(directory, "texts.mat").open() as matrix:
            return _get_child_cpu_seconds() - before, int(matrix.readline().split()[1])


def _get_child_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
