"""Gathers facts from files and options, and has them judged."""
