"""Readers of the farm's plain tables: sources, storage, crops, soil tests, fertilizer and weather."""
