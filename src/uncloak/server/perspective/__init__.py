"""The Perspective API, as its clients expect it."""
