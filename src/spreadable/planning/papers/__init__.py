"""What a farm hands in with its plan: proof of its storage and its acres, a winter plan and a checklist."""
