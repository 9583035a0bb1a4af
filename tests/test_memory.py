import psutil
import pytest

from textclust import memory


@pytest.mark.parametrize("group", ["slurm", "slurm/job"])
@pytest.mark.parametrize(
    ("membership", "path"),
    [("0::/slurm/job", "{}/memory.max"), ("3:cpu:/\n4:memory:/slurm/job", "memory/{}/memory.limit_in_bytes")],
)
def test_limit_of_the_own_cgroup_or_an_ancestor_applies(tmp_path, monkeypatch, membership, path, group):
    (tmp_path / "cgroup").write_text(membership)
    (tmp_path / "memory.max").write_text("max")
    (limit_path := tmp_path / path.format(group)).parent.mkdir(parents=True)
    limit_path.write_text(str(psutil.Process().memory_info().rss + 50_000_000))
    monkeypatch.setattr(memory, "_CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(memory, "_CGROUP_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_list_cgroup_limit_files", memory._list_cgroup_limit_files.__wrapped__)
    assert memory.get_available_bytes() == pytest.approx(50_000_000, rel=0.1)
