"""Clients of public services. Nothing is sent to one but a place."""
