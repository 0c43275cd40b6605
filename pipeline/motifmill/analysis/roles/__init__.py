"""RolX (Henderson and others, 2012): structural features, factorised into roles."""
