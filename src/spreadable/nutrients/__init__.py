"""The nutrient budget of UW-Extension A2809 (2012). Pure."""
