"""Reading and writing CSV and xlsx files as rows of cells."""

from common.tables.reading import iter_rows, read_rows
from common.tables.writing import write_csv, write_xlsx

__all__ = ["iter_rows", "read_rows", "write_csv", "write_xlsx"]
