"""A look at a table before any training. Nothing here changes the table or feeds a model."""
