"""Any table file, as grids of text."""
