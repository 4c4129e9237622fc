"""Values that every other room shares. Imports numpy only."""
