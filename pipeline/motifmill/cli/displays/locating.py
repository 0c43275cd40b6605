"""What the displays of the commands on one motif share."""

from motifmill.api.result import Result
from motifmill.notices import counted


def occurrences(result: Result) -> str:
    motif = result.info["motif"]
    caption = ": ".join(filter(None, [motif["name"], motif["edges"], motif.get("labels")]))
    exact = result.info["occurrences"]
    many = "" if exact is None else counted(exact, "occurrence")
    if exact is None:
        estimate, error = result.info["estimated_occurrences"], result.info["estimated_occurrences_se"]
        many = f"About {estimate:.4g} (standard error {error:.1g}) occurrences"
    return f"{many} of the query" if "query" in motif else f"{many} of motif {motif['id']} ({caption})"
