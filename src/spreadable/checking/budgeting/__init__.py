"""A farm's tables, made into nutrient budgets and handed to the rules."""
