"""Link prediction. Pairs and edges are int64 [pair, 2] of node numbers, and a `View` is what a model may see."""
