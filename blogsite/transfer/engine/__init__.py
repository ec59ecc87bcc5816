"""Readers and writers of blog exports: plain data in, plain data out, and no Django."""
