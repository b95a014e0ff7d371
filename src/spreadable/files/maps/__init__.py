"""Map layers in users' formats."""
