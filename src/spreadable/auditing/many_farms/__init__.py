"""The audit of many farms at once, on every core or on a cluster, ending in one ranking."""
