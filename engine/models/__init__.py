"""The classifiers, their registry, and the training that they share."""
