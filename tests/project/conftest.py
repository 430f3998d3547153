import pytest

from tests.project.building import new_project


@pytest.fixture
def project(tmp_path):
    with new_project(tmp_path / "project") as opened:
        yield opened
