"""Feeding the engine from the database, and keeping its model."""
