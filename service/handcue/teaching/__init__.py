"""Gestures that a user teaches by example."""
