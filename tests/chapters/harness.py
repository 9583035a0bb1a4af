"""Execute a chapter outside Jupyter, so that a test can read its variables and outputs."""

from pathlib import Path
from typing import NamedTuple

import matplotlib
import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from scipy import sparse

from textclust.corpora.cluto import write_cluto
from textclust.corpora.corpus import Corpus, make_row_names
from textclust.publishing import chapters

ROOT = Path(__file__).parents[2]
NOTICE = "This run differs from the default parameters"


class ChapterRun(NamedTuple):
    variables: dict
    #: The HTML and Markdown outputs.
    text: str
    #: The verdict of each claim.
    verdicts: dict


def run_chapter(name, **parameters):
    matplotlib.use("agg")
    InteractiveShell.instance()
    try:
        run = chapters.run_chapter(name, **parameters)
    finally:
        InteractiveShell.clear_instance()
    texts = [output.data.get("text/html") or output.data.get("text/markdown", "") for output in run.outputs]
    return ChapterRun(run.variables, "\n".join(texts), run.verdicts.set_index("claim")["verdict"].to_dict())


def write_corpus(directory, name, seed=0):
    """Write 60 documents of 3 overlapping classes as a CLUTO matrix, and return its path."""
    rng = np.random.default_rng(seed)
    rates = np.tile(rng.gamma(0.5, 0.6, (3, 80)), (20, 1)) + 0.3
    counts = sparse.csr_array(rng.poisson(rates * rng.gamma(0.5, 2, rates.shape)).astype(float))
    path = directory / f"{name}.mat"
    write_cluto(Corpus(counts, np.array(list("abc") * 20), None, make_row_names(60), name), path)
    return str(path)
