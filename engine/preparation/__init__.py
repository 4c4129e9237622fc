"""The steps of a recipe, one to a file, and the fitting of a whole recipe."""
