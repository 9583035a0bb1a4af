import doctest
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score, pairwise_distances_argmin
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.utils.estimator_checks import parametrize_with_checks

import textclust as tc
from textclust import estimators
from textclust.algorithms import prediction
from textclust.corpora import readers
from textclust.errors import EmptyDocumentWarning, InputError

TOPICS = (
    "cat dog kitten puppy paws fur leash purring",
    "stock market shares bank profit trading economy inflation",
    "goal match striker league referee football penalty coach",
)
COMMON = "today people good little new world year report"


def make_texts_and_topics(n=60, seed=0):
    rng = np.random.default_rng(seed)
    topics = np.arange(n) % 3
    words = [[*rng.choice(TOPICS[t].split(), 12), *rng.choice(COMMON.split(), 3)] for t in topics]
    return [" ".join(text) for text in words], topics


def make_model(**options):
    return make_pipeline(tc.TextVectorizer(), tc.TermWeighting(), tc.DocumentClusterer(3, **options))


def make_unclustered_rows(n, seed):
    """Rows with no clusters in them, on which the rules of different algorithms disagree."""
    return normalize(np.random.default_rng(seed).random((n, 12)) ** 4)


@parametrize_with_checks([tc.TextVectorizer(), tc.TermWeighting(), tc.DocumentClusterer(3)])
@pytest.mark.filterwarnings("ignore::textclust.errors.EmptyDocumentWarning")
def test_scikit_learn_contract(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # Otherwise scikit-learn skips one check.
    check(estimator)


@pytest.mark.parametrize("module", [estimators, readers])
def test_docstring_examples(module):
    failed, attempted = doctest.testmod(module)
    assert attempted > 0
    assert failed == 0


@pytest.mark.parametrize("algorithm", tc.ALGORITHMS)
def test_pipeline_equals_the_functions_and_predicts(algorithm):
    texts, topics = make_texts_and_topics()
    model = make_model(algorithm=algorithm, random_state=4)
    labels = model.fit_predict(texts)
    weights = tc.weight(tc.TextVectorizer().fit_transform(texts), "bm25-tf-idf")
    assert labels.tolist() == tc.cluster(weights, algorithm, 3, seed=4).tolist()
    new_texts, new_topics = make_texts_and_topics(seed=1)
    assert labels.tolist() == topics.tolist()
    assert pickle.loads(pickle.dumps(model)).predict(new_texts).tolist() == new_topics.tolist()


@pytest.mark.parametrize("algorithm", ["Kmeans", "Spherical", "PAM", "Direct-I1", "Direct-I2", "Slink"])
def test_predict_gives_the_fitted_documents_their_labels(algorithm):
    X = make_unclustered_rows(80, 0)
    model = tc.DocumentClusterer(5, algorithm).fit(X)
    assert model.predict(X).tolist() == model.labels_.tolist()


@pytest.mark.parametrize(("algorithm", "link"), [("UPGMA", np.mean), ("Slink", np.max), ("Clink", np.min)])
def test_linkage_predicts_by_its_linkage_function(algorithm, link):
    X, new_rows = make_unclustered_rows(50, 0), make_unclustered_rows(40, 1)
    model = tc.DocumentClusterer(5, algorithm).fit(X)
    expected = [np.argmax([link(X[model.labels_ == r] @ x) for r in range(5)]) for x in new_rows]
    assert model.predict(new_rows).tolist() == expected


@pytest.mark.parametrize("criterion", ["I1", "I2", "E1", "H1", "H2"])
def test_prediction_optimises_the_criterion(criterion):
    X, new_rows = make_unclustered_rows(50, 0), make_unclustered_rows(40, 1)
    model = tc.DocumentClusterer(4, f"Direct-{criterion}").fit(X)

    def compute_value(x, target):
        rows, labels = np.vstack([X, x]), np.append(model.labels_, target)
        sums, sizes = np.array([rows[labels == r].sum(axis=0) for r in range(4)]), np.bincount(labels)
        lengths = np.linalg.norm(sums, axis=1)
        i1, i2, e1 = sum(lengths**2 / sizes), sum(lengths), sum(sizes * (sums @ X.sum(axis=0)) / lengths)
        return {"I1": i1, "I2": i2, "E1": -e1, "H1": i1 / e1, "H2": i2 / e1}[criterion]

    assert model.predict(new_rows).tolist() == [
        np.argmax([compute_value(x, r) for r in range(4)]) for x in new_rows
    ]


def test_pca_predicts_among_its_components():
    X, new_rows = make_unclustered_rows(80, 0), make_unclustered_rows(40, 1)
    model = tc.DocumentClusterer(4, "PCA-Kmeans", settings={"components": 3}).fit(X)
    pca = PCA(3).fit(X)
    expected = pairwise_distances_argmin(pca.transform(new_rows), pca.transform(model.cluster_centers_))
    assert model.predict(new_rows).tolist() == expected.tolist()


def test_spectral_predicts_by_the_neighbours():
    X, new_rows = make_unclustered_rows(60, 0), make_unclustered_rows(40, 1)
    model = tc.DocumentClusterer(4, "Spect-Sy", settings={"neighbours": 7}).fit(X)
    nearest = np.argsort(-new_rows @ X.T, axis=1)[:, :7]
    votes = [np.bincount(model.labels_[rows], X[rows] @ x) for rows, x in zip(nearest, new_rows, strict=True)]
    assert model.predict(new_rows).tolist() == [vote.argmax() for vote in votes]


def test_predictions_are_independent_of_block_size(monkeypatch):
    model, new_rows = (
        tc.DocumentClusterer(4, "Clink").fit(make_unclustered_rows(30, 0)),
        make_unclustered_rows(41, 1),
    )
    expected = model.predict(new_rows).tolist()
    monkeypatch.setattr(prediction, "_CELLS_PER_BLOCK", 100)
    assert model.predict(new_rows).tolist() == expected


@pytest.mark.parametrize("algorithm", tc.ALGORITHMS)
def test_dense_embeddings(algorithm):
    rng, topics = np.random.default_rng(0), np.arange(90) % 3
    points = (rng.normal(size=(3, 32))[topics] + 0.2 * rng.normal(size=(90, 32))).astype(np.float32)
    model = tc.DocumentClusterer(3, algorithm)
    if algorithm.endswith(("NMF", "E1", "H1", "H2")):
        with pytest.raises(InputError, match="needs weights of at least 0"):
            model.fit(points)
    else:
        assert adjusted_rand_score(topics[:75], model.fit_predict(points[:75])) == 1
        assert model.predict(points[75:]).tolist() == topics[75:].tolist()


@pytest.mark.parametrize("algorithm", tc.ALGORITHMS)
@pytest.mark.parametrize("X", [[[1, 2]], [[1, 2], [2, 4]]])
def test_one_distinct_document(algorithm, X):
    assert tc.DocumentClusterer(1, algorithm).fit(X).predict([[3, 1]]).tolist() == [0]


def test_grid_search_finds_the_number_of_topics():
    grid = {
        "textvectorizer__stem": [True, False],
        "termweighting__weighting": ["tf", "bm25-tf-idf"],
        "documentclusterer__n_clusters": [2, 3, 6],
    }
    search = GridSearchCV(make_model(), grid, scoring="adjusted_rand_score", cv=KFold(2), error_score="raise")
    search.fit(*make_texts_and_topics())
    assert (search.best_params_["documentclusterer__n_clusters"], search.best_score_) == (3, 1)


def test_clone_keeps_parameters_and_is_unfitted():
    vectorizer = tc.TextVectorizer(stop_words=["Cat"], language="English").fit(["cat dogs"])
    copy = clone(vectorizer)
    assert copy.get_params() == vectorizer.get_params()
    assert copy.get_params()["stop_words"] == ["Cat"]
    with pytest.raises(NotFittedError):
        copy.transform(["dog"])


def test_feature_names_pass_through_a_pipeline_and_a_column_transformer():
    steps = make_pipeline(tc.TextVectorizer(), tc.TermWeighting())
    table = pd.DataFrame({"body": ["economy economies economy", "cats"]}, index=[7, 3])
    assert steps.fit(table["body"]).get_feature_names_out().tolist() == ["cats", "economy"]
    columns = ColumnTransformer([("body", steps, "body")]).fit(table)
    assert columns.get_feature_names_out().tolist() == ["body__cats", "body__economy"]


def test_transform_takes_any_iterable_and_ignores_new_terms():
    vectorizer = tc.TextVectorizer().fit(text for text in ["cats", "dogs"])
    assert vectorizer.vocabulary_ == {"cats": 0, "dogs": 1}
    assert vectorizer.transform(iter(["dog bird dog", "", "bird"])).toarray().tolist() == [
        [0, 2],
        [0, 0],
        [0, 0],
    ]
    assert vectorizer.transform([""]).shape == (1, 2)
    assert vectorizer.transform([]).shape == (0, 2)


def test_centres_are_sparse_if_the_input_is():
    X = np.array([[3.0, 0], [1, 0], [0, 2]])
    assert tc.DocumentClusterer(2).fit(X).cluster_centers_.tolist() == [[1, 0], [0, 1]]
    assert sparse.issparse(tc.DocumentClusterer(2).fit(sparse.coo_matrix(X)).cluster_centers_)


def test_a_random_state_object_draws_the_seed():
    X = make_unclustered_rows(60, 0)
    first, second, other = (
        tc.DocumentClusterer(9, random_state=np.random.RandomState(seed)).fit_predict(X) for seed in (0, 0, 1)
    )
    assert first.tolist() == second.tolist() != other.tolist()


def test_new_documents_with_no_known_term():
    model = make_model().fit(make_texts_and_topics()[0])
    with pytest.warns(EmptyDocumentWarning, match="-1: 1$"):
        assert model.predict(["kittens", "zebra"]).tolist() == [0, -1]


@pytest.mark.parametrize(
    ("estimator", "X", "message"),
    [
        (tc.TextVectorizer(), "one text", "list of texts"),
        (tc.TextVectorizer(), ["fine", float("nan")], "index 1"),
        (tc.TextVectorizer(language="Klingon"), ["words"], "unknown language"),
        (tc.TextVectorizer(stem="no"), ["words"], "stem must be True or False"),
        (tc.TermWeighting(), ["a text"], "TextVectorizer"),
        (tc.TermWeighting(), [[1, -1]], "Negative values"),
        (tc.TermWeighting(), sparse.dok_array([[1, np.inf]]), "column 1 is inf"),
        (tc.DocumentClusterer(1), [[1, np.nan]], "NaN"),
        (tc.TermWeighting("bm26"), [[1]], "unknown weighting"),
        (tc.DocumentClusterer(1, "Ward"), [[1]], "unknown algorithm"),
        (tc.DocumentClusterer(1, settings={"tries": 2}), [[1]], "no setting 'tries'"),
        (tc.DocumentClusterer(1, settings=5), [[1]], "must be a dict"),
        (tc.DocumentClusterer(1.5), [[1]], "integer"),
    ],
)
def test_invalid_input_raises_input_error(estimator, X, message):
    with pytest.raises(InputError, match=message):
        estimator.fit(X)
