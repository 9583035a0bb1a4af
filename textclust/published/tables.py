"""The papers' published tables, and the scores of other tools. `data/README.md` names the sources."""

from pathlib import Path

import pandas as pd


def load_published_table(name: str) -> pd.DataFrame:
    """Return "whissell-table-3", "balbi-table-2" or the like, or "peer-scores"."""
    return pd.read_csv(Path(__file__).parent / "data" / f"{name}.csv").rename(columns={"dataset": "corpus"})
