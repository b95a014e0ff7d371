"""From a grid to facts: its header, its rows and its columns."""
