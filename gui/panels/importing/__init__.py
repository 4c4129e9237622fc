"""The preview of how a file is understood."""
