"""The audit of many farms at once."""
