"""The pages that fill a farm: its tables, and the files that are imported."""
