import pytest
from hypothesis import settings

# Seeded, so that a failure in CI is the same failure at a desk.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Every run compiles its own models, and leaves none in the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VCOD_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", params=["small", "paper"])
def preset(request):
    return request.param


@pytest.fixture(scope="session")
def backbone(preset, tmp_path_factory):
    from tests.networks import save_tiny_backbone

    return save_tiny_backbone(preset, tmp_path_factory.mktemp(preset))


@pytest.fixture
def network(preset, backbone):
    from tests.networks import tiny_network

    return tiny_network(preset, backbone)
