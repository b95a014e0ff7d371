"""The records that a farm must keep: the daily log, its history, and the annual report."""
