"""The parts of the window. Panels meet in the document and never import each other."""
