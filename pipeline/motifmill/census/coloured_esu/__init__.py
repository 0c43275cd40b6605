"""ESU over a trie of raw patterns. It takes any colours, and can sample the subgraphs or list them."""
