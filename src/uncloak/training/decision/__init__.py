"""Fits the decisions of restoring, on clean texts and on disguises that are planted in them."""
