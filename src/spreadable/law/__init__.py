"""The rule books. A rule is data: one typed expression, from which verdicts, questions, limits and docs all come."""
