"""YAKE on each line's comments, with the output of `mine_comments`. Run it with a Python that has yake installed."""

import json
import sys
from pathlib import Path

import yake

extractor = yake.KeywordExtractor(lan="en", n=2, window_size=1, dedup_lim=0.9, top=20)
for line in Path(sys.argv[1]).read_bytes().splitlines():
    thread = json.loads(line)
    found = extractor.extract_keywords(". ".join(thread["comments"]))
    print(json.dumps({"id": thread["id"], "tags": [{"label": label} for label, _ in found]}))
