"""The pages of a day's work: the week ahead, the cab, and the log."""
