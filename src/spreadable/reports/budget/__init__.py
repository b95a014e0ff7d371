"""The nutrient budget, for people and for programs."""
