import pytest

import textclust as tc
from tests.chapters.harness import NOTICE, run_chapter


def test_the_collected_verdicts_follow_the_parameters():
    parameters = {"corpora": "fbis,tr31", "algorithms": "UPGMA,Kmeans,RB-I2", "ks": "5,6", "seeds": 0}
    run = run_chapter("whissell/verdicts", **parameters)
    verdicts = run.variables["verdicts"].set_index("claim")["verdict"]
    assert len(verdicts) == verdicts.index.nunique() == 47
    assert verdicts["idf harms re0 and fbis."] == "cannot be tested here"
    assert run_chapter("whissell/idf", **parameters).verdicts.items() <= verdicts.to_dict().items()
    assert run.text.count(NOTICE) == 1
    means = tc.run_study(**parameters).query("corpus == 'tr31'").groupby("weighting")["NMI"].mean()
    expected = 100 * (means["binary"] / means["tf"] - 1)
    assert run.variables["changes"].loc["tr31", "binary"] == pytest.approx(expected)


def test_an_unknown_parameter_is_rejected():
    with pytest.raises(tc.InputError, match="unknown parameter 'corpus'; choose from algorithms"):
        run_chapter("whissell/idf", corpus="tr31")
