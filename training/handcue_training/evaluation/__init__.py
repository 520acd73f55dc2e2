"""Scoring a bundle through the service's own recognition code."""
