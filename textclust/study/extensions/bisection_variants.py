"""Repeated bisection as Whissell and Clarke may have run it, to test explanations of their RB scores."""

from collections.abc import Iterator, Sequence

from scipy import sparse

from textclust.algorithms.registry import ALGORITHMS
from textclust.measures.external import MEASURES, score_encoded_labels
from textclust.study.corpus_source import open_sources
from textclust.study.experiment import Experiment, Method, WeightedCorpus
from textclust.study.parameter_parsing import Corpora
from textclust.study.tasks import Task, build_tasks, expand_weightings
from textclust.weighting import fit_weighting

VARIANTS = ("standard", "largest first", "idf again")
KS = (*range(2, 41), 45, *range(50, 101, 10), 120, 140, 160, 200)


def compute_variant_scores(
    corpus: WeightedCorpus, ks: Sequence[int], method: str, variant: str
) -> Iterator[dict[str, float]]:
    """Score RB-I2 or RB-H1, with the seed 0.

    "largest first" splits the largest cluster, and not the one that gives the best criterion. "idf again"
    multiplies the weights by idf, as CLUTO does by default.
    """
    from textclust.algorithms.bisecting import bisect_by_criterion
    from textclust.algorithms.document_matrix import DocumentMatrix

    documents, classes, algorithm = corpus.documents, corpus.nonempty_classes, ALGORITHMS[method]
    if variant == "idf again":
        documents = DocumentMatrix(
            documents.rows @ sparse.diags_array(fit_weighting(documents.rows, "tf").idf)
        )
        classes = classes[documents.nonempty_mask]
    settings = {**algorithm.variant, **algorithm.settings, "largest_first": variant == "largest first"}
    for labels, _ in bisect_by_criterion(documents, ks, 0, **settings):
        yield score_encoded_labels(classes, labels)


_PARAMETERS = [{"method": method, "variant": name} for method in ("RB-I2", "RB-H1") for name in VARIANTS]
_FORMATS = dict.fromkeys(MEASURES, ".6f")
BISECTION = Experiment("bisection", compute_variant_scores, "k", _FORMATS, ("method", "variant"), _PARAMETERS)


def build_bisection_tasks(corpora: Corpora) -> list[Task]:
    """The four measures for each variant, method and k, with the weightings of Tables 4 and 9."""
    methods = [Method(BISECTION, parameters) for parameters in _PARAMETERS]
    return build_tasks(open_sources(corpora), expand_weightings("binary,tf,tf-idf"), methods, KS)
