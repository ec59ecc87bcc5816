"""Every write to the ontology is a patch: facts added and facts removed. Its undo is the same patch, turned round."""
