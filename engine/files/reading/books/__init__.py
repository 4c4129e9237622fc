"""One module for each kind of workbook. Each gives its sheets as `Page`s."""
