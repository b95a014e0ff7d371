"""What only the app's screens need: plain values to show, drafts, and small edits. None of it is a public name."""
