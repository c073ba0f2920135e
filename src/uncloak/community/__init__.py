"""Keeps up a site's word lists: trying them on its messages, and discovering what they lack."""
