"""Readers of single cells."""
