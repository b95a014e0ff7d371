"""Geometry: cuts fields into zones, and hands each zone over as ordinary facts. Pure, and knows no law."""
