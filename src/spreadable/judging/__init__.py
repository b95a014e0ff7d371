"""From facts to verdicts: rates, running totals, findings and limits. Pure."""
