"""Training of handcue's models."""
