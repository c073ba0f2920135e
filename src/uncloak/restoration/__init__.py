"""Undoes disguise, and cancels negated insults."""
