from typing import Any

from motifmill.api.command import command
from motifmill.api.result import Result, open_result
from motifmill.errors import InputError
from motifmill.options.viewing import Report
from motifmill.storage.output import WORK, open_output
from motifmill.storage.tables import Tables
from motifmill.views.classification import render_classification
from motifmill.views.comparison import render_comparison
from motifmill.views.report import render_report

PAGE = "report.html"


@command(Report)
def report(results: Any, spec: Report) -> Result:
    given = open_result(results)
    if given.folder is None:
        raise InputError("This result has no folder to hold a report. Run it with out=, or use its plot methods.")
    _require_page(given)
    with open_output(given.folder.url) as output:
        result = open_result(output.folder.url)  # another job may have finished while the lock was awaited
        _require_page(result)
        for name, digest in result.info["files"].items():
            output.adopt(name, output.folder / name, digest)
        output.stage(PAGE, page_of(result))
        result.info = given.info = output.publish(result.info)
    return result


def page_of(result: Tables) -> bytes:
    if result.info["command"] == "classify-graphs":
        return render_classification(result)
    return render_comparison(result) if {"profiles", "networks"} & set(result.tables) else render_report(result)


def _require_page(result: Result) -> None:
    made_by = result.info["command"]
    if made_by not in ("run", "compare", "classify-graphs"):
        mend = "`motifmill compare DIR --out PAGE` shows its history." if made_by == "batch" else "`run` makes one."
        raise InputError(f"{result.folder} holds the results of `{made_by}`, which have no report. {mend}")
    # Publishing clears the checkpoints away.
    if result.folder is not None and result.folder.files(f"{WORK}/parts"):
        raise InputError(
            f"{result.folder} holds an unfinished job. Run it again to finish it, which writes the report."
        )
