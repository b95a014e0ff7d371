"""The public interface: each job that the product does, as one method."""
