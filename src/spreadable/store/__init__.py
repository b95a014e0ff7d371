"""The farm file, a GeoPackage: reading it into a snapshot, and every change to it.

The file: `database` opens it; `geopackage`, `map_layers` and `fact_text` read and write rows; `migrations`.
Reading: `loading` makes the snapshot, and `missing` says what it lacks.
Importing: `importing` sends a file to `layer_import`, `field_import`, `track_import`, `keyed_rows` or `recording`.
Fields: `field_editing` changes them, `field_changes` notices any change, `field_records` stores their history, and
    `field_ground` cuts their ground into pieces.
The log: `log_entries` stores its versions, `recording` adds to it, and `log_matching` finds the rows that repeat one.
Undo: `change_journal` records each change, and `undo` takes it back.
"""
