"""The documents that a farm hands in with its plan."""
