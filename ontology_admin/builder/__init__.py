"""The builder: an inbox of unplaced tags and mined terms, each with a proposed place."""
