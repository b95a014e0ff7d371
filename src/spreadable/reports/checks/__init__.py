"""The reports of a log that has been judged: a check, one farm's audit, and the ranking of many farms."""
