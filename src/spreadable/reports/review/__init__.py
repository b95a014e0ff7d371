"""Views of the audit of many farms."""
