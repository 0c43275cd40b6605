"""Says how an input was read."""

from typing import Any

from motifmill.notices import counted


def summary(info: dict[str, Any]) -> list[str]:
    """Two lines, from the `graph` of run.json."""
    read, dropped = info["read"], info["dropped"]
    columns = read["columns"].items()
    named = ", ".join(f"{role} = {f'column {name}' if isinstance(name, int) else repr(name)}" for role, name in columns)
    sizes = [counted(info["nodes"], "node"), counted(info["edges"], "edge")]
    if info["directed"]:
        sizes.append(counted(info["mutual_pairs"], "mutual pair"))
    sizes += [counted(len(info[f"{of}_labels"]), f"{of} label") for of in ("node", "edge") if info[f"{of}_labels"]]
    losses = [counted(dropped["loops"], "loop"), counted(dropped["repeats"], "repeat")]
    losses = losses[info.get("loops", {}).get("kept", False) :]
    if dropped["below_min_weight"]:
        losses.append(f"{counted(dropped['below_min_weight'], 'edge')} below the least weight")
    losses += [f"{counted(rows, 'row')} that {reason}" for reason, rows in dropped["rows"].items()]
    return [
        f"{read['input']}: read as {read['format']}" + (f" ({named})." if named else "."),
        f"{'Directed' if info['directed'] else 'Undirected'}: {', '.join(sizes)}. Dropped {', '.join(losses)}.",
    ]
