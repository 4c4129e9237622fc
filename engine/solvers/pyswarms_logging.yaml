# Without this file, importing pyswarms writes report.log and replaces the root log handlers.
version: 1
incremental: true
