"""The papers' networks, in parts."""
