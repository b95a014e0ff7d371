"""Views of a report, and of the law: text, data, workbooks and pages."""
