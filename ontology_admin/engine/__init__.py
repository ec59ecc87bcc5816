"""Hierarchies, vocabulary files and SPARQL on plain data. Nothing here imports Django."""

# The builder offers to accept in bulk the proposals that score this much. It is here so that pages need no numpy.
SURE = 0.5
