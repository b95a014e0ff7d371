"""The maps in the reports, as drawings."""
