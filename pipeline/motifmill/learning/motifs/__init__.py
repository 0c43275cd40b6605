"""Motif prediction. Sets are int64 [set, position] of node numbers, in the order of the query's nodes."""
