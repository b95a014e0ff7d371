"""The pages. Those of one subject share a package with the parts that only they use."""
