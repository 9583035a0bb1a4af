"""Aggregate a study's scores into the data that explorer.js plots."""

import pandas as pd

from textclust.algorithms.registry import ALGORITHMS
from textclust.measures.external import MEASURES
from textclust.report.style import LINES

MEAN_LABEL = "Mean of all"
DECIMALS = 4
# The dash patterns of matplotlib's named line styles, in line widths.
DASH_PATTERNS = {"-": (), "--": (3.7, 1.6), "-.": (6.4, 1.6, 1, 1.6), ":": (1, 1.65)}


def build_explorer_data(scores: pd.DataFrame) -> dict[str, object]:
    """Return the data, in which `curves[corpus][algorithm][measure][weighting]` is [mean, min, max] by k.

    Corpora and algorithms are averaged within each seed, so the minimum and maximum range over seeds only.
    """
    for column in ("corpus", "algorithm"):
        scores = pd.concat([scores.assign(**{column: MEAN_LABEL}), scores])
    keys = ["corpus", "algorithm", "weighting"]
    by_seed = scores.groupby([*keys, "k", "seed"])[list(MEASURES)].mean()
    summary = by_seed.groupby([*keys, "k"]).agg(["mean", "min", "max"]).round(DECIMALS)
    curves: dict[str, dict[str, dict[str, dict[str, list[list[float]]]]]] = {}
    for (corpus, algorithm, weighting), by_k in summary.groupby(keys):
        chart = curves.setdefault(corpus, {}).setdefault(algorithm, {measure: {} for measure in MEASURES})
        for measure, curve in zip(MEASURES, by_k.to_numpy().T.reshape(len(MEASURES), 3, -1), strict=True):
            chart[measure][weighting] = curve.tolist()
    algorithms = scores.algorithm.unique().tolist()
    return {
        "choices": {"corpus": scores.corpus.unique().tolist(), "algorithm": algorithms, "measure": MEASURES},
        "deterministic": [name for name in algorithms if name != MEAN_LABEL and not ALGORITHMS[name].random],
        "seedCount": int(scores.seed.nunique()),
        "ks": sorted(scores.k.unique().tolist()),
        "decimals": DECIMALS,
        "lines": {name: _convert_line_style(**LINES[name]) for name in scores.weighting.unique()},
        "curves": curves,
    }


def _convert_line_style(color: str, linestyle: str | tuple[float, tuple[float, ...]]) -> dict[str, object]:
    dashes = DASH_PATTERNS[linestyle] if isinstance(linestyle, str) else linestyle[1]
    return {"colour": color, "dashes": dashes}
