"""A user's corpus with texts, and the checks that every rerun of a `beyond` chapter must pass."""

import re

import numpy as np
import pandas as pd

from tests.chapters.harness import NOTICE

HOSTILE_NAME = "<b>$\\x{$"
SINGLE_GROUP_MESSAGE = "Leave-one-group-out needs two groups"


def write_texts(directory):
    """Write 60 texts of 3 overlapping classes, each a line of 3 words and a line of 60. Return the path."""
    rng = np.random.default_rng(0)
    words = np.array([f"{first}{second}o" for first in "bdfgh" for second in "klmnpr"])
    lines = [" ".join(words[(rng.integers(27, size=60) + row % 3 * 10) % 30]) for row in range(60)]
    path = directory / f"{HOSTILE_NAME}.csv"
    table = pd.DataFrame({"label": list("abc") * 20, "text": [f"{line[:11]}\n{line}" for line in lines]})
    table.to_csv(path, index=False)
    return str(path)


def check_rerun(run, parameter_name):
    """Assert that the notice names `parameter_name`, and that no output has BBC, raw HTML or NaN."""
    notice = next(line for line in run.text.splitlines() if NOTICE in line)
    assert f"{parameter_name} = " in notice.replace("&#95;", "_")
    assert "<b>" not in run.text
    assert not re.search(r"\b(nan|bbc)\b", run.text, re.IGNORECASE)
