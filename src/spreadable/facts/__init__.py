"""The glossary: every fact that can be stated, declared once."""
