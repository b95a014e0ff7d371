"""How a farm lies in its GeoPackage: transactions, formats, and the spelling of rows."""
