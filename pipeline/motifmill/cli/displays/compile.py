from rich.console import Console

from motifmill.notices import printable


def show(console: Console, folder: str) -> None:
    console.print(printable(f"The kernels are in {folder}."), soft_wrap=True)
