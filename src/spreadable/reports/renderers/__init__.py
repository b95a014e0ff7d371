"""Each draws any `Document` in one format; `serialiser` writes results for other programs."""
