"""Views of a year's plan."""
