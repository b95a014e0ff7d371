"""The files of rate controllers: prescriptions for them, and their logs of what they did."""
