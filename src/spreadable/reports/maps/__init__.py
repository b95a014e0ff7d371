"""Views of the restriction map. `atlas` holds its words and `cartography` its pictures; the rest only set them down."""
