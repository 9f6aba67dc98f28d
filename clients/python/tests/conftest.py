import os
from contextlib import ExitStack

import pytest
from servers import Coordinator


@pytest.fixture(scope="session", autouse=True)
def no_outside_settings():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("PLYGRID_")]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def plain(tmp_path_factory):
    with Coordinator(tmp_path_factory.mktemp("plain")) as coordinator:
        yield coordinator


@pytest.fixture(scope="session")
def with_jobs(tmp_path_factory):
    with Coordinator(tmp_path_factory.mktemp("jobs"), jobs=True) as coordinator:
        yield coordinator


@pytest.fixture(params=["plain", "with_jobs"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def serve(tmp_path_factory):
    """Starts coordinators that belong to one test."""
    with ExitStack() as running:
        yield lambda *flags, jobs=False: running.enter_context(
            Coordinator(tmp_path_factory.mktemp("own"), *flags, jobs=jobs)
        )
