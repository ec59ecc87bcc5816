"""Reading survey files, matching words to concepts, and finding segments. Nothing here imports Django."""
