"""The occurrences of one motif or query, by a search that follows only its links."""

from motifmill.matching.matcher import Forecast, Matcher

__all__ = ["Forecast", "Matcher"]
