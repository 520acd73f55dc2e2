"""Hand-part segmentation: its labelled crops, losses and scores."""
