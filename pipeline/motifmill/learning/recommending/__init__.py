"""Recommendation: from the items that users have, to those that they are likeliest to want."""
