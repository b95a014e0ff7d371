"""Expressions over uncertain values, and their exact evaluation. Knows no law."""
