"""A Redis cache whose outage is not the site's: rate limits go on being counted in each process."""

import logging
import time
from collections.abc import Callable
from typing import Any

from django.core.cache import caches
from django.core.cache.backends.redis import RedisCache
from redis import RedisError

RETRY_SECONDS = 2

logger = logging.getLogger("tagvine.cache")


def _forgiving(name: str) -> Callable[..., Any]:
    def call(self: ForgivingRedisCache, *args: Any, **kwargs: Any) -> Any:
        if time.monotonic() >= ForgivingRedisCache.down_until:
            try:
                return getattr(RedisCache, name)(self, *args, **kwargs)
            except RedisError as error:
                logger.warning("Redis failed, so this process uses its local cache: %s", error)
                ForgivingRedisCache.down_until = time.monotonic() + RETRY_SECONDS
        return getattr(caches["local"], name)(*args, **kwargs)

    return call


class ForgivingRedisCache(RedisCache):
    down_until = 0.0

    add = _forgiving("add")
    clear = _forgiving("clear")
    delete = _forgiving("delete")
    delete_many = _forgiving("delete_many")
    get = _forgiving("get")
    get_many = _forgiving("get_many")
    has_key = _forgiving("has_key")
    incr = _forgiving("incr")
    set = _forgiving("set")
    set_many = _forgiving("set_many")
    touch = _forgiving("touch")
