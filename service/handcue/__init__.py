"""Real-time hand gesture recognition."""
