"""The options of a choice question: their identity, edits to them, and which imported ones may be public."""
