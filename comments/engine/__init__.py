"""The comment miner: comments in; ranked tags, their topics and a map out. Nothing here imports Django."""
