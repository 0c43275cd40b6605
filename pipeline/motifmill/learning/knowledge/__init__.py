"""Links from a knowledge graph: nodes that are alike in their facts and descriptions tend to have the same partners."""
