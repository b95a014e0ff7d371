"""The one way to an answer: `evaluation.evaluate`. Only here do a farm's facts meet the rules. Pure."""
