"""Readers of table files: their cells, headers, rows and columns."""
