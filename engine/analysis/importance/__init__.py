"""Which measurements matter: to a model, to a lab that would measure less, and to one sample."""
