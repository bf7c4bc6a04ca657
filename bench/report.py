"""Results as JSON, Markdown and a chart."""

import dataclasses
import json
import time
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from bench.results import Ratio, Result, Table


def save_group(directory: Path, name: str, setting: str, results: list[Result]) -> None:
    record = {
        "measured": time.strftime("%F %T"),
        "setting": setting,
        "ratios": [dataclasses.asdict(result) for result in results if isinstance(result, Ratio)],
        "tables": [dataclasses.asdict(result) for result in results if isinstance(result, Table)],
    }
    directory.mkdir(exist_ok=True)
    (directory / f"{name}.json").write_text(json.dumps(record, indent=2) + "\n")


def write_report(directory: Path, names: list[str]) -> None:
    """Writes report.md and ratios.svg from the latest results of these groups."""
    paths = [directory / f"{name}.json" for name in names]
    records = {path.stem: json.loads(path.read_text()) for path in paths if path.exists()}
    ratios = [Ratio(**fields) for record in records.values() for fields in record["ratios"]]
    tables = [ratio_table(ratios), limit_table(ratios)]
    tables += [Table(**fields) for record in records.values() for fields in record["tables"]]
    sources = [[name, record["measured"], record["setting"]] for name, record in records.items()]
    tables.append(Table("Measured", ["Group", "When", "Setting"], sources))
    text = "\n".join(markdown(table) for table in tables if table.rows)
    (directory / "report.md").write_text(text)
    if speed_ups := [ratio for ratio in ratios if not ratio.at_most]:
        draw_chart(speed_ups, directory / "ratios.svg")


def figure(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def ratio_table(ratios: list[Ratio]) -> Table:
    def row(ratio: Ratio) -> list[str]:
        bound = "≤ " if ratio.at_most else ""
        figures = [figure(ratio.ours, ratio.unit), ratio.against, figure(ratio.theirs, ratio.unit)]
        targets = [f"{bound}{target:.3g}x" for target in (ratio.must, ratio.goal)]
        return [ratio.work, *figures, f"{ratio.value:.2f}x", *targets, ratio.verdict]

    header = ["Work", "zipper", "Against", "Its figure", "Ratio", "Must", "Goal", "Reached"]
    return Table("Ratios", header, [row(ratio) for ratio in ratios])


def limit_table(ratios: list[Ratio]) -> Table:
    def row(ratio: Ratio) -> list[str]:
        limit = ratio.limit_seconds
        distance = [figure(limit, "s"), f"{ratio.ours / limit:.1f}x"] if limit else ["", ""]
        return [ratio.work, f"`{ratio.command}`", *distance]

    header = ["Work", "Command", "Just reading and writing its bytes", "zipper over that"]
    return Table(
        "Commands, and the machine's limit", header, [row(ratio) for ratio in ratios if ratio.command]
    )


def markdown(table: Table) -> str:
    lines = [table.header, ["---"] * len(table.header), *table.rows]
    return f"## {table.title}\n\n" + "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def draw_chart(ratios: list[Ratio], path: Path) -> None:
    chart = Figure(figsize=(9, 1.2 + 0.42 * len(ratios)), layout="constrained")
    axes = chart.subplots()
    places = range(len(ratios))
    colors = ["#c0504d" if ratio.verdict == "MISSED" else "#8db8e0" for ratio in ratios]
    axes.barh(places, [ratio.value for ratio in ratios], color=colors, height=0.6)
    values = axes.secondary_yaxis("right")
    values.set_ticks(places, [f"{ratio.value:.1f}x" for ratio in ratios], fontweight="bold")
    axes.scatter([ratio.must for ratio in ratios], places, marker="|", s=300, color="black", label="must")
    axes.scatter([ratio.goal for ratio in ratios], places, marker="|", s=300, color="#e08a00", label="goal")
    axes.axvline(1, color="grey", linewidth=0.8, linestyle=":")
    axes.set_yticks(places, [f"{ratio.work}\nagainst {ratio.against}" for ratio in ratios], fontsize=8)
    axes.invert_yaxis()
    axes.set_xlabel("times as fast")
    axes.spines["top"].set_visible(False)
    chart.legend(loc="outside upper right", ncols=2, frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "zipper"}):
        chart.savefig(path, metadata={"Date": None, "Creator": None})
