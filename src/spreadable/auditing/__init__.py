"""What was done: the stored log, the machines' tracks and the storage records, judged."""
