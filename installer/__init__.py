"""Setting up, and packing for a computer that has no Python."""
