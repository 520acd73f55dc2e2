"""Where frames come from: cameras, videos, recordings, tables and data set folders."""
