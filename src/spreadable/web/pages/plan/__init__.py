"""The plan's page, and the workspace in which a draft is solved, changed and kept."""
