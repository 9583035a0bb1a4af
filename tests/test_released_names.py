"""The import paths that the first release documents."""

import pkgutil

import pytest

RELEASED_NAMES = {
    "": "load_corpus read_corpus Corpus weight WEIGHTINGS auto_cluster cluster sweep ALGORITHMS "
    "external_scores internal_scores run_study TextVectorizer TermWeighting DocumentClusterer InputError",
    ".recipe": "choose_k",
    ".folders": "cache_folder",
    ".corpora.cluto": "read_cluto write_cluto",
    ".measures.indices": "INDICES rank_partitions",
    ".measures.internal": "sweep_scores",
    ".study.neighbours": "neighbour_agreement",
    ".study.validity": "validity_study",
    ".report.describe": "Clusters confusion_table measures_table",
    ".report.plots": "document_map cluster_tree confusion_plot indices_against_k",
    ".report.style": "LINES show subplots",
    ".publishing.parameters": "check_parameters",
}


@pytest.mark.parametrize("module", RELEASED_NAMES)
def test_released_names_are_defined_at_their_paths(module):
    namespace = pkgutil.resolve_name(f"textclust{module}")
    assert [name for name in RELEASED_NAMES[module].split() if not hasattr(namespace, name)] == []
