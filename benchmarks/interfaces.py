"""One job, from a file of texts to labels, through each interface and against a scikit-learn script."""

import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.commands import time_python
from benchmarks.measurement import print_table

_READ = "import sys, pandas as pd; file, k = sys.argv[1], int(sys.argv[2])\n"
_READ += "texts = pd.read_csv(file, sep='\\t', keep_default_na=False).text\n"
_PEER = """
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
KMeans(k, n_init=10, random_state=0).fit(TfidfVectorizer(stop_words="english").fit_transform(texts))
"""
_FUNCTIONS = """
import sys, textclust as tc
tc.cluster(tc.weight(tc.read_corpus(sys.argv[1]).counts, "bm25-tf-idf"), "Direct-I2", int(sys.argv[2]))
"""
_ESTIMATORS = """
import textclust as tc
from sklearn.pipeline import make_pipeline
make_pipeline(tc.TextVectorizer(), tc.TermWeighting(), tc.DocumentClusterer(k, "Direct-I2")).fit(texts)
"""
PEER = "scikit-learn"
SAMPLE_SIZE = 1000


def benchmark_interfaces(texts: Path, k: int = 20):
    """Direct-I2 on a TSV file with a column named text, and on a sample of it, in a new process each time."""
    table = pd.read_csv(texts, sep="\t", keep_default_na=False)[["text"]]
    seconds = {}
    with tempfile.TemporaryDirectory() as directory:
        for part in (table.sample(min(SAMPLE_SIZE, len(table)), random_state=0), table):
            file = Path(directory, f"{len(part)}.tsv")
            part.to_csv(file, sep="\t", index=False)
            commands = _build_commands(file, k, file.with_suffix("")).items()
            # The first of the two runs may compile.
            seconds[len(part)] = {name: min(time_python(*run), time_python(*run)) for name, run in commands}
    result = pd.DataFrame(seconds).rename_axis(columns="seconds, for documents")
    print_table(result)
    print_table((result.loc[PEER] / result).rename_axis(columns="speed-up, for documents"))


def _build_commands(file, k, output):
    program = ["-m", "textclust"]
    parameters = ["-p", "path", file, "-p", "algorithm", "Direct-I2", "-p", "k", k]
    return {
        PEER: ["-c", _READ + _PEER, file, k],
        "functions": ["-c", _FUNCTIONS, file, k],
        "estimators": ["-c", _READ + _ESTIMATORS, file, k],
        "command": [*program, "cluster", file, "--algorithm", "Direct-I2", "-k", k, "-o", output / "command"],
        "notebook": [*program, "run", "course/own_documents", *parameters, "-o", output / "notebook"],
    }
