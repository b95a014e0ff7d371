"""Reports. Each has a builder, which makes a `Document` of a result; four renderers draw any document."""
