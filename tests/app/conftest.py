import pytest
from playwright.sync_api import expect

from benchmarks.browser import chromium

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A laptop's screen. A script error, or a request to any other site, fails the test."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(30_000)
    opened, trouble = context.new_page(), []
    opened.on("pageerror", lambda error: trouble.append(error.stack))
    own = ("http://127.0.0.1:", "data:", "blob:")
    opened.on("request", lambda request: request.url.startswith(own) or trouble.append(request.url))
    yield opened
    context.close()
    assert not trouble
