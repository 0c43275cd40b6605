from rich.console import Console

from motifmill.api.result import Result
from motifmill.cli.displays.predict_links import show_prediction


def show(console: Console, result: Result) -> None:
    show_prediction(console, result, "set")
