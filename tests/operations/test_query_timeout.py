import pytest
from django.db import OperationalError, connection

from blogsite import query_timeout
from tests.operations.proxy import Proxy


def test_a_query_to_a_hung_postgresql_times_out_and_the_next_reconnects(db, monkeypatch):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has no server.")
    with Proxy(int(connection.settings_dict["PORT"])) as proxy:
        proxied = connection.copy()
        proxied.settings_dict["PORT"] = proxy.port
        proxied.ensure_connection()
        query_timeout.set_query_timeout(proxied)
        monkeypatch.setattr(query_timeout, "QUERY_TIMEOUT_SECONDS", 0.2)
        proxy.is_silent = True
        with pytest.raises(OperationalError, match="No response"):
            proxied.cursor().execute("SELECT 1")
        proxy.is_silent = False
        proxied.close_if_unusable_or_obsolete()
        assert proxied.cursor().execute("SELECT 2").fetchone() == (2,)
        proxied.close()
