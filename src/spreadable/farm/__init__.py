"""A farm as an immutable value. Pure: it knows no file."""
