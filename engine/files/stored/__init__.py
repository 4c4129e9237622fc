"""The records that projects and models are stored as, a module for each subject.

A record's names are the file format, and are independent of those in `engine/core`. Its `of` makes it
from a core value. Its `value` gives that back, and raises `ValueError` if the parts do not fit together.
"""
