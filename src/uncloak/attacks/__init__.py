"""Seeded disguises, for training and for testing. Restoring never imports them."""
