"""The smallest changes that make a job lawful, and the other fields that would take it."""
