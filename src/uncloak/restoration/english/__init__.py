"""Restoring English."""
