"""Run a test command on throwaway PostgreSQL and Redis: `python -m tests.support.on_shared_stack scripts/test`."""

import os
import subprocess
import sys

from benchmarks.operations.servers import Postgres, Redis

if __name__ == "__main__":
    with Postgres() as postgres, Redis() as redis:
        stack = {"TAGVINE_TEST_DATABASE_URL": postgres.url, "TAGVINE_TEST_REDIS_URL": redis.url}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | stack))
