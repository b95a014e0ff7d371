"""The questions that could settle what is open: ranked, as an answer sheet, or as an interview."""
