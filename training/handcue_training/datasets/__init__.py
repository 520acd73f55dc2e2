"""Reading, caching and splitting the data."""
