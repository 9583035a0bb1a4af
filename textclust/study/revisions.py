"""A method's revision: the part of a score's key that changes when the method's behaviour does.

`recorded/revisions.json` holds a digest of the source and, for each method and weighting, a revision and
the digest of its probe. If the source is unchanged, the recorded revisions apply. After an edit, a revision
applies only if the probe gives the same digest. Otherwise the source's digest is the revision, so that no
score from other code matches.
"""

import functools
import hashlib
import itertools
import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from textclust.algorithms.random_stream import RandomStream
from textclust.algorithms.registry import ALGORITHMS, SETTING_CHOICES
from textclust.errors import InputError
from textclust.folders import PACKAGE_DIRECTORY, write_atomically
from textclust.study.experiment import Experiment, Method, WeightedCorpus, WeightingChoice
from textclust.weighting import WEIGHTINGS, uses_bm25

_REVISIONS_PATH = PACKAGE_DIRECTORY / "study" / "recorded" / "revisions.json"
# These cannot change a score: they read corpora, whose content is in the key, or they use the scores.
_EXCLUDED_PARTS = {"_book", "cli", "corpora", "coursework", "published", "publishing", "report", "text"}
_PROBE_STEPS, _PROBE_K1_AND_B, _PROBE_CLASSES = (2, 3, 5, 9, 17), (3.0, 0.75), np.arange(120) % 4


def compute_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def compute_source_digest() -> str:
    """Return a digest of the modules on disk that can change a score."""
    paths = sorted(PACKAGE_DIRECTORY.rglob("[!.]*.py"), key=Path.as_posix)
    paths = [path for path in paths if path.relative_to(PACKAGE_DIRECTORY).parts[0] not in _EXCLUDED_PARTS]
    return compute_digest("".join(path.read_text(encoding="utf-8") for path in paths))


#: The digest at import: a later edit does not change the code that Python has loaded.
SOURCE_DIGEST = compute_source_digest()


def check_source_digest(expected_digest: str = SOURCE_DIGEST) -> None:
    """Raise `InputError` unless the loaded code and the code on disk both have `expected_digest`."""
    if {SOURCE_DIGEST, compute_source_digest()} != {expected_digest}:
        raise InputError(
            "textclust's source has changed since it was imported, or a worker has another version; "
            "restart Python, with the same version everywhere"
        )


@functools.cache
def load_revisions() -> dict[str, Any]:
    return json.loads(_REVISIONS_PATH.read_text(encoding="utf-8"))


def get_revision(method: Method, weighting: str) -> str:
    """Return the recorded revision if it describes the loaded code, and the source's digest otherwise."""
    revisions = load_revisions()
    entry = revisions["methods"].get(method.name, {}).get(weighting)
    is_unedited = revisions["source"] == SOURCE_DIGEST
    if entry and (is_unedited or entry["probe"] == run_probe(method.experiment, method.algorithm, weighting)):
        return entry["revision"]
    return SOURCE_DIGEST


def record_revisions(methods: Iterable[Method]) -> None:
    """Record the source's digest and every probe. A method whose probe has changed gets a new revision."""
    entries: dict[str, dict[str, object]] = defaultdict(dict)
    for method, weighting in itertools.product(methods, WEIGHTINGS):
        probe = run_probe(method.experiment, method.algorithm, weighting)
        entries[method.name][weighting] = {"revision": get_revision(method, weighting), "probe": probe}
    write_atomically(_REVISIONS_PATH, json.dumps({"source": SOURCE_DIGEST, "methods": entries}, indent=1))
    load_revisions.cache_clear()


@functools.cache
def run_probe(experiment: Experiment, algorithm: str | None, weighting: str) -> str:
    """Return a digest of the results on small synthetic corpora, for each choice of each setting."""
    choice = WeightingChoice(weighting, _PROBE_K1_AND_B if uses_bm25(weighting) else ())
    corpora = [WeightedCorpus(_generate_topic_counts(), _PROBE_CLASSES, choice)]
    variants: list[dict[str, object]] = [{"algorithm": algorithm} if algorithm else {}]
    if algorithm:
        for name in sorted(SETTING_CHOICES.keys() & ALGORITHMS[algorithm].settings.keys()):
            variants += [{"algorithm": algorithm, name: value} for value in SETTING_CHOICES[name]]
        if not ALGORITHMS[algorithm].random:
            corpora.append(WeightedCorpus(_generate_tied_counts(), _PROBE_CLASSES, choice))
    # The cosines are not rounded: a change of arithmetic can alter a large corpus's labels and not these.
    results: list[object] = [corpora[0].documents.find_nearest(5)[1].tolist()]
    with threadpool_limits(1):
        for corpus, variant, extra in itertools.product(corpora, variants, experiment.probe_parameters):
            results.append(Method(experiment, {**variant, **extra}).compute_rows(corpus, _PROBE_STEPS))
    return compute_digest(repr(results))


def _generate_topic_counts() -> sparse.csr_array:
    """Four overlapping classes, with duplicates, an empty document and pairs that share no term."""
    rng = RandomStream(0)
    rates = np.where(rng.uniform(4, 150) < 0.15, 0.2, 0.03)[_PROBE_CLASSES] * (0.3 + rng.uniform(120, 1))
    counts = (rng.uniform(120, 150) < rates) * np.floor(1 / (0.05 + 0.95 * rng.uniform(120, 150)))
    counts[100:110], counts[50] = counts[:10], 0
    return sparse.csr_array(counts)


def _generate_tied_counts() -> sparse.csr_array:
    """Each pair of 16 terms once, so that most cosines are equal and the tie-breaking rules decide."""
    pairs = np.array(list(itertools.combinations(range(16), 2)))[RandomStream(0).uniform(120).argsort()]
    return sparse.csr_array(np.eye(16)[pairs].sum(axis=1))
