"""What might be done next: the week ahead, the year's plan, and a job made ready for the machine."""
