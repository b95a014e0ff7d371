"""The views of a check."""
