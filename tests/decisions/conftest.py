"""A stocked project, and the public sample of real decisions."""

import shutil
import tarfile

import pytest

from tests.decisions import sample


@pytest.fixture(autouse=True)
def quick_writes(monkeypatch):
    """A decision writes dozens of files, and no test here cuts the power."""
    monkeypatch.setattr("os.fsync", lambda descriptor: None)


@pytest.fixture
def driver(desk):
    sample.stock(desk)
    return sample.Driver(desk)


@pytest.fixture(scope="session")
def pristine_jlsm(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("jlsm")
    with tarfile.open(shared_data / "jlsm.tar.gz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    return folder


@pytest.fixture
def jlsm(pristine_jlsm, repo):
    shutil.copytree(pristine_jlsm, repo.root, dirs_exist_ok=True)
    return repo
