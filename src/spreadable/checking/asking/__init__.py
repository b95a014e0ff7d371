"""The open questions, put as an answer sheet or as an interview."""
