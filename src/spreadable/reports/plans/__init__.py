"""The reports of a plan: as solved, as a draft, as kept, and against what was applied."""
