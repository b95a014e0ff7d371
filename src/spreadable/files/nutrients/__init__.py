"""Readers of the tables behind the nutrient budget: sources, crops, soil tests and fertilizer."""
