"""What all compiled code shares: compiling, random numbers, a hash table, wide sums and searches."""
