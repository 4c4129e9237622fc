"""The Pareto and support-vector explorer."""
