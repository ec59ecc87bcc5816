from datetime import UTC, datetime, timedelta

import pytest

from tests.support.taxonomy import plant


@pytest.fixture
def get(client_for):
    """A stranger's request to a site that has the small ontology."""
    plant()
    return client_for().get


@pytest.fixture
def day():
    return lambda number: datetime(2024, 1, 1, 12, tzinfo=UTC) + timedelta(days=number)
