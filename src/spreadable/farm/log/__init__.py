"""What was spread: the append-only log, and the machines' tracks."""
