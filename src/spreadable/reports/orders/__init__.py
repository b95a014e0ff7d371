"""A job, as the driver and the machine take it."""
