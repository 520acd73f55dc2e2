"""Turning takes into augmented batches."""
