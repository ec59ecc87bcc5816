"""Words, labels and meaning, for English and Thai. Nothing here imports Django."""
