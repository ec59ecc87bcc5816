from django.dispatch import Signal

# Sent inside the transaction of every edit, merge, import and undo, but not when an author invents a tag.
# `concepts` holds the id of each concept that changed or went. `wording` is the part of those that came, or whose
# labels or flags changed. `placement` is the part whose parents changed.
ontology_changed = Signal()
