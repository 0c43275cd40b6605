"""A vector for each node. A model is a module with `embedding(structure, recipe, settings)`."""
