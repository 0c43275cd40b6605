"""Learning from motifs. The modules here serve every task; each task has a folder, and each model a file in it."""
