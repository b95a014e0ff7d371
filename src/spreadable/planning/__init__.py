"""What might be done next: the week ahead."""
