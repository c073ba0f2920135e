"""Text as such: spans, words, and the stretches that are no prose."""
