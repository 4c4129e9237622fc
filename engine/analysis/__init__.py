"""What is learnt from fits: fronts, screening, validation and tuning."""
