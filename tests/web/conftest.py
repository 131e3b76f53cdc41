import pytest

from tests.web.analyst import Analyst, chromium


# Playwright keeps an event loop running in this thread, so it must end with these tests.
@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def database():
    """The page cannot tell one from the other."""
    return "sqlite"


@pytest.fixture
def api(settings, serve):
    """A server of this test's own, since the page lists all that a server holds."""
    return serve(settings)


@pytest.fixture
def analyst(browser, api):
    """Fails the test on a console error, a request to another origin or an unexpected refusal."""
    with browser.new_context() as context:
        analyst = Analyst(context, api.base_url)
        yield analyst
        assert analyst.faults == []
        assert [(reply.status, reply.url) for reply in analyst.refusals] == []


@pytest.fixture
def rated(api, analyst):
    """The id of a session on `customers()`, whose first proposal is on screen."""
    session_id = api.start_rating(api.upload())
    analyst.open(f"/sessions/{session_id}")
    analyst.proposal()
    return session_id
