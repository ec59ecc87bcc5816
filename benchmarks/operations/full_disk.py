"""Fill a site's disk while it runs, then free it: `python -m benchmarks.operations.full_disk`. Needs Linux and root."""

import json
import random
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx

from benchmarks.operations.servers import wait_for
from benchmarks.operations.site import Site
from benchmarks.operations.traffic import Traffic


def drill() -> dict[str, object]:
    with ExitStack() as stack:
        disk = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=100m", "tmpfs", disk], check=True)
        stack.callback(lambda: subprocess.run(["umount", "--lazy", disk]))
        site, dice = Site(stack, TAGVINE_DATA_DIR=str(disk / "data")), random.Random(0)
        client = site.serve()
        traffic = Traffic(client)
        with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
            while ballast.write(bytes(2**16)):
                pass
        refusals = set()
        for _ in range(300):
            try:
                traffic.write(client, dice)
            except httpx.HTTPStatusError as error:
                refusals.add(f"{error.response.status_code} {error.response.text[:200]}")
        page_status = site.client(client.base_url, signed_in=False).get("/").status_code
        (disk / "ballast").unlink()
        for _ in range(20):
            traffic.write(client, dice)
        wait_for(lambda: not site.count("common_job WHERE queue = 'quick' AND state IN ('waiting', 'running')"))
        return {
            "refusals": sorted(refusals),
            "home page while full": page_status,
            "lost writes": len(traffic.lost(site)),
            "failed jobs": site.count("common_job WHERE state = 'failed'"),
            "integrity": site.query("PRAGMA integrity_check")[0][0],
        }


if __name__ == "__main__":
    result = drill()
    print(json.dumps(result, indent=1))
    sys.exit(bool(result["lost writes"]) or result["integrity"] != "ok")
