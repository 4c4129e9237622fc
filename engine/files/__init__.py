"""Reading and writing tables, models, projects and reports."""
