"""Labels for nodes. A model is a module with `classifier(task, settings)`."""
