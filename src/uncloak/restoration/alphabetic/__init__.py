"""Restores any language that is written in letters or syllables. All that it knows of one comes from its pack."""
