"""The year's plan: where all the manure goes, lawfully and at the least cost."""
