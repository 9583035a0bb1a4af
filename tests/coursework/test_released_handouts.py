"""Handouts that students already have still work.

data/ holds the output of `textclust assignment NAME --student 007` at commit bef9945. Never regenerate it.
"""

import re
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell

from textclust.publishing.execution import execute, read_notebook

DATA_DIRECTORY = Path(__file__).parent / "data"
STUB = "    # Your code here.\n    raise NotImplementedError"
#: A student's answers to the weighting assignment, in the order of its stubs.
FUNCTION_BODIES = [
    """    norms = np.sqrt((weights**2).sum(axis=1))[:, None]
    return weights / np.maximum(norms, 1e-300)""",
    "    return -np.log((counts > 0).mean(axis=0))",
    """    relative_lengths = counts.sum(axis=1)[:, None] / counts.sum(axis=1).mean()
    return counts * (k1 + 1) / np.maximum(counts + k1 * (1 - b + b * relative_lengths), 1e-300)""",
    """    neighbours = np.argsort(3 * np.eye(len(X)) - X @ X.T, axis=1)[:, :r]
    return np.mean(topics[neighbours] == topics[:, None])""",
]
EXPERIMENT = """X = unit_rows(saturate(counts, 20, 1) * idf(counts))
labels = tc.cluster(X, "Direct-I2", k=5, seed=0)
show_table(pd.DataFrame({"NMI": [tc.external_scores(topics, labels)["NMI"]]}), "{:.2f}")
figure, axes = subplots()
axes.plot([1, 10], [agreement(X, topics, r) for r in (1, 10)])
show(figure, "Agreement against r")"""
PRINT_DIGEST = """import hashlib, json
print(hashlib.sha256(json.dumps([a.tolist() for a in (counts, topics, terms)]).encode()).hexdigest()[:16])"""


def test_a_completed_handout_passes_its_checks_on_the_released_sample(tmp_path):
    notebook = read_notebook(DATA_DIRECTORY / "weighting-007.ipynb")
    stub_cells = [cell for cell in notebook.cells if STUB in cell.source]
    for cell, body in zip(stub_cells, FUNCTION_BODIES, strict=True):
        cell.source = cell.source.replace(STUB, body)
    next(cell for cell in notebook.cells if cell.source == "# Your code here.").source = EXPERIMENT
    notebook.cells.append(new_code_cell(PRINT_DIGEST))

    executed = execute(notebook, "weighting-007", tmp_path)

    outputs = [output for cell in executed.cells for output in cell.get("outputs", [])]
    lines = "".join(output.get("text", "") for output in outputs).splitlines()
    assert lines[0] == "386 articles and 4,644 terms for 007"
    assert lines[-1] == "637609ce6f57e888"
    for task in ("unit_rows", "idf", "saturate", "agreement"):
        assert f"{task}: all checks pass." in lines
    assert {"text/html", "image/png"} <= {key for output in outputs for key in output.get("data", {})}


@pytest.mark.parametrize("name", ["weighting", "kmeans", "judging"])
def test_the_imports_and_task_names_of_a_handout_still_exist(name, capsys):
    text = "\n".join(cell.source for cell in read_notebook(DATA_DIRECTORY / f"{name}-007.ipynb").cells)
    namespace = {}
    exec("\n".join(re.findall(r"^(?:from \S+ )?import .*", text, re.MULTILINE)), namespace)
    assert {"tc", "check", "draw_sample", "check_parameters", "show", "subplots", "show_table"} <= {
        *namespace
    }
    for attribute in re.findall(r"\btc\.(\w+)", text):
        assert callable(getattr(namespace["tc"], attribute))

    tasks = re.findall(r"^check\((\w+)\)$", text, re.MULTILINE)
    assert len(tasks) >= 3
    for task in tasks:
        exec(f"def {task}(*arguments): raise NotImplementedError\ncheck({task})", namespace)
        assert capsys.readouterr().out == f"{task}: not yet. It is not written yet.\n"
