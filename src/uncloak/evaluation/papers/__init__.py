"""The experiments of the two papers that uncloak implements."""
