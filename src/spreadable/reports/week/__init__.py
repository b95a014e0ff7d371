"""Views of the week ahead."""
