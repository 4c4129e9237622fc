"""Migrations from version 1 to version 2: JSON in, JSON out. They know no class of today's engine."""
