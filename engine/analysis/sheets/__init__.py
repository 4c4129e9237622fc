"""Results as plain tables, for the window and for every export."""
