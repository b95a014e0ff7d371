"""The farm file, a GeoPackage: reading it into a snapshot, and every change to it."""
