"""What the table editor does to a table: sorting, filtering, and blocks of pasted cells."""
