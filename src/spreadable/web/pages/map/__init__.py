"""The map and what is done beside it: drawing, the guided start, the open questions, and a field's own page."""
