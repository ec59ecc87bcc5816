"""Runs and their cuts: asking for them, computing them, and putting them into words."""
