"""The Pareto tab: the front, its support vectors, the shortlist and screening."""
