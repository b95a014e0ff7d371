"""The ways from "no" to "yes": remedies, and other fields."""
