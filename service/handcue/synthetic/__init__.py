"""An articulated hand that performs gestures: for the demo, and as extra training data."""
