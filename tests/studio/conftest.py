import pytest

from tests.browser import PATIENCE_MS, launched
from tests.studio.serving import client_of, make_project
from tests.studio.tab import Tab
from vcod.studio.server import Studio


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path)


@pytest.fixture
def studio(project):
    with Studio(project, port=0) as running:
        yield running


@pytest.fixture
def client(studio):
    with client_of(studio.url) as opened:
        yield opened


@pytest.fixture(scope="module")
def browser():
    with launched() as opened:
        yield opened


@pytest.fixture
def new_tab(browser):
    """Opens tabs of one browser profile. Unless `models` is set, they do not warm up the click model."""
    faults, context = [], browser.new_context(viewport={"width": 1280, "height": 720})
    context.set_default_timeout(PATIENCE_MS)

    def new(url, person="Ada", models=False):
        tab = Tab(context, url, faults, person)
        if not models:
            tab.page.route("**/prepare?", lambda route: route.abort())
        return tab

    yield new
    context.close()
    assert not faults, faults
