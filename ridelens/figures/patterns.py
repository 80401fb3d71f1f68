"""The figures of Travel patterns."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.analysis import stations
from ridelens.analytics.patterns import layout, naming
from ridelens.analytics.patterns.analysis import Patterns
from ridelens.data import words
from ridelens.data.days import DAY_TYPES
from ridelens.figures import charts, theme
from ridelens.figures.exhibit import exhibit
from ridelens.figures.maps import Map

MOST_EDGES = 1_200
NUMBERED = 8
MAPPED_PAIRS = 25
SIZE_BANDS = {"2": 2, "3": 3, "4": 4, "5": 5, "6–10": 10, "11–20": 20, "Over 20": np.inf}


def palette(result: Patterns) -> dict[str, str]:
    """Groups are coloured by fare type, or by time of day where there is only one."""
    types = result.dataset.facts.rider_types
    return theme.colours(types if len(types) > 1 else map(str.capitalize, naming.PERIODS))


def _families(result: Patterns, groups: pd.DataFrame) -> pd.Series:
    if len(result.dataset.facts.rider_types) > 1:
        return groups.rider_type
    return (groups.hour % 24).map(naming.PERIOD_OF).str.capitalize()


def colour_of(result: Patterns, pattern: int) -> str:
    members = (result.unsent or result).members
    members = members[members.pattern == pattern]
    main = members.rides.groupby(_families(result, members)).sum().idxmax()
    return palette(result).get(main, theme.GREY)


def _edges(result: Patterns, step: int) -> str:
    edges = result.polished.rounds[step].edges
    return words.count(edges, "edge") + ", a sample drawn" * (edges > MOST_EDGES)


def _is_last(result: Patterns) -> bool:
    return result.shown_round == len(result.polished.rounds) - 1


def _has_one(result: Patterns) -> bool:
    return bool((result.members.pattern == result.chosen).any())


def _chosen(result: Patterns) -> str:
    return f"{result.chosen}. {result.pattern(result.chosen)['name']}"


def _share(result: Patterns) -> str:
    pattern = result.pattern(result.chosen)
    return f"{words.percent(pattern.share)} of rides ({pattern.rides:,})"


@exhibit("Before polishing", lambda result: _edges(result, 0))
def before(result: Patterns) -> go.Figure:
    return _graph(result, 0, numbered=False)


@exhibit(
    lambda result: "After polishing" if _is_last(result) else f"After round {result.shown_round}",
    lambda result: _edges(result, result.shown_round),
)
def after(result: Patterns) -> go.Figure:
    return _graph(result, result.shown_round, numbered=_is_last(result))


def _graph(result: Patterns, step: int, numbered: bool) -> go.Figure:
    """The groups and their edges after `step` rounds of polishing."""
    rounds, nodes = result.polished.rounds, (result.unsent or result).nodes
    shown = nodes.group.isin(result.nodes.group).to_numpy()
    drawn = rounds[step]
    edges = layout.sample_edges(drawn, min(MOST_EDGES / max(drawn.edges, 1), 1))
    edges = edges[shown[edges].all(axis=1)]
    places = nodes[["x", "y"]].to_numpy(np.float32)
    ends = np.full((len(edges), 3, 2), np.nan, np.float32)
    ends[:, :2] = places[edges]
    x, y = ends.reshape(-1, 2).T
    faint = 0.8 if len(edges) < 400 else 0.45
    traces = [
        go.Scatter(
            x=x,
            y=y,
            mode="lines",
            hoverinfo="skip",
            line={"width": 1, "color": theme.rgba(theme.GREY, faint)},
        )
    ]

    joined = (drawn.joined @ drawn.sizes > 1)[drawn.twin_of]
    colours = _families(result, nodes).map(palette(result)).fillna(theme.GREY).where(joined, "")
    largest = 13 if len(nodes) < 300 else 10
    sizes = (4 + (largest - 4) * np.sqrt(nodes.rides / nodes.rides.max())).to_numpy(np.float32)
    tips = np.array([
        f"{theme.text(node.rider_type)}, {node.day_type} {words.clock(node.hour)}<br>"
        f"{words.count(node.rides, 'ride')}" + f", pattern {node.pattern}" * bool(node.pattern)
        for node in nodes.itertuples()
    ])  # fmt: skip
    for colour, rows in sorted(colours.groupby(colours).indices.items()):
        rows = rows[shown[rows]]
        marker = {
            "size": sizes[rows],
            "color": colour or theme.GREY,
            "opacity": 0.9 if colour else 0.3,
            "line": {"width": 0},
        }
        traces.append(
            go.Scatter(
                x=places[rows, 0],
                y=places[rows, 1],
                mode="markers",
                marker=marker,
                hovertext=tips[rows],
                hoverinfo="text",
            )
        )

    hidden = {"visible": False, "range": [-0.04, 1.04], "fixedrange": True}
    numbers = _numbers(result, result.chosen) if numbered else []
    return theme.figure(
        *traces, height=350, showlegend=False, xaxis=hidden, yaxis=hidden, annotations=numbers
    )


def _numbers(result: Patterns, chosen: int) -> list[dict]:
    shown = result.members[
        (result.members.pattern <= NUMBERED) | (result.members.pattern == chosen)
    ]
    middles = shown.merge(result.nodes[["group", "x", "y"]]).groupby("pattern")[["x", "y"]].median()
    aside = {"xshift": 18, "yshift": 18}
    return [theme.badge(x, y, n, n == chosen) | aside for n, x, y in middles.itertuples()]


@exhibit("Which threshold?", "high clustering and low density mean clear groups")
def sweep(result: Patterns) -> go.Figure:
    swept = result.sweep.dropna()
    lines = [
        go.Scatter(
            x=swept.threshold,
            y=swept[column],
            name=name,
            mode="lines",
            line={"color": colour, "width": 3},
            hovertemplate="%{y:.2f}",
        )
        for column, name, colour in (
            ("clustering", "Clustering", theme.BLUE),
            ("density", "Density", theme.ORANGE),
            ("share", "Share of rides in joined groups", theme.GREEN),
        )
    ]
    marks = [
        go.Scatter(
            x=rows.threshold,
            y=rows.clustering,
            name=f"{name} ({rows.threshold.iloc[0]:g})",
            mode="markers",
            marker={
                "symbol": symbol,
                "size": 20 if column == "suggested" else 12,
                "color": colour,
                "line": {"width": 3 * (column == "suggested")},
            },
            hoverinfo="skip",
        )
        for column, name, symbol, colour in (
            ("suggested", "Suggested", "circle-open", theme.RED),
            ("paper_pick", "The paper's rule", "diamond", theme.PINK),
        )
        if len(rows := swept[swept[column]])
    ]
    figure = theme.figure(
        *lines,
        *marks,
        height=340,
        hovermode="x unified",
        xaxis={
            "title_text": "How alike groups must be (the dashed line is your setting)",
            "range": [0, 1.01],
        },
        yaxis={"title_text": "From 0 to 1", "range": [0, 1.06]},
    )
    return figure.add_vline(
        result.threshold, line={"dash": "dash", "color": theme.GREY, "width": 2}
    )


@exhibit(_chosen, _share, main=True, when=_has_one)
def grids(result: Patterns) -> go.Figure:
    """For each fare type in the chosen pattern, its rides by day and hour."""
    members, every = (
        result.members[result.members.pattern == result.chosen],
        result.basis.usage.groups,
    )
    days = [day for day in DAY_TYPES if day in set(every.day_type)]
    hours = range(every.hour.min(), every.hour.max() + 1)
    types = list(members.groupby("rider_type").rides.sum().sort_values(ascending=False).index)
    types.sort(key=lambda name: name != result.settings.patterns_of)
    height = 60 + len(types) * (30 + (26 if len(types) == 1 else 17) * len(days))
    figure = theme.figure(height=height, margin_t=26).set_subplots(
        len(types),
        1,
        subplot_titles=list(map(theme.text, types)),
        vertical_spacing=34 / height,
        shared_xaxes=True,
    )
    labels = {
        "y": [day[:3] for day in days],
        "customdata": [list(map(words.clock, hours))] * len(days),
    }
    for row, rider_type in enumerate(types, 1):
        own = members[members.rider_type == rider_type].astype({"day_type": str})
        grid = own.pivot(index="day_type", columns="hour", values="rides").reindex(
            index=days, columns=hours
        )
        colour = palette(result).get(rider_type) or colour_of(result, result.chosen)
        cells = charts.heat(grid.fillna(0), "Rides", "%{y} %{customdata}: %{z:,} rides")
        shades = [(0, theme.FAINT), (1e-9, theme.rgba(colour, 0.3)), (1, colour)]
        cells.update(colorscale=shades, zmax=members.rides.max(), showscale=row == 1, **labels)
        figure.add_trace(cells, row, 1)
    figure.update_yaxes(autorange="reversed", showgrid=False, automargin=True, dtick=1)
    figure.update_xaxes(showgrid=False, zeroline=False).update_xaxes(
        theme.hour_axis(hours, 3), row=len(types)
    )
    return figure.update_annotations(font_size=theme.FONT_SIZE, x=0, xanchor="left")


@exhibit("Where it travels", lambda result: f"pattern {result.chosen}", main=True, when=_has_one)
def pair_map(result: Patterns) -> Map:
    plan, known = Map(), stations(result.dataset)
    plan.add_network(result.dataset)
    pairs = result.chosen_pairs.head(MAPPED_PAIRS)
    plan.add_flows(pairs, "rides", known, "ride", colour_of(result, result.chosen))
    return plan


@exhibit("Its busiest pairs", when=_has_one)
def top_pairs(result: Patterns) -> go.Figure:
    pairs = result.chosen_pairs.head(5)
    return charts.ranking(
        charts.pair_names(pairs),
        pairs.rides,
        "Rides",
        colours=colour_of(result, result.chosen),
        most=44,
    )


@exhibit("Would it survive?", "another threshold, or another draw of days", when=_has_one)
def stability(result: Patterns) -> go.Figure:
    """For the largest patterns and the chosen one: the thresholds at which each holds."""
    listed = result.listed.merge(result.stability)
    rows = listed[(listed.index < NUMBERED) | (listed.pattern == result.chosen)]
    bars = go.Bar(
        base=rows.threshold_from - 0.005,
        x=rows.threshold_to - rows.threshold_from + 0.01,
        y=list(range(len(rows))),
        orientation="h",
        marker_color=[colour_of(result, pattern) for pattern in rows.pattern],
        text=["" if pd.isna(share) else f"recurs in {share:.0%}" for share in rows.recurs],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    names = [f"{row.pattern}. {row.name}" for row in rows.itertuples()]
    span = [max(rows.threshold_from.min() - 0.03, 0), 1.2 * rows.threshold_to.max() + 0.03]
    figure = theme.figure(
        bars,
        height=80 + 28 * len(rows),
        xaxis={
            "title_text": "Thresholds at which it holds (the dashed line is your setting)",
            "range": span,
        },
        yaxis={**theme.name_axis(names, 44), "autorange": "reversed"},
    )
    return figure.add_vline(
        result.threshold, line={"dash": "dash", "color": theme.GREY, "width": 2}
    )


@exhibit("Patterns by size")
def by_size(result: Patterns) -> go.Figure:
    sizes = _banded(result.by_size).groupby("band", observed=False).patterns.sum()
    return charts.ranking([f"{band} groups" for band in sizes.index], sizes, "Patterns")


@exhibit("Patterns by what their groups share")
def by_shared(result: Patterns) -> go.Figure:
    return _stacked(result.by_shared, "in_common")


@exhibit("Patterns by fare type")
def by_rider_type(result: Patterns) -> go.Figure:
    return _stacked(result.by_rider_type, "rider_type")


def _banded(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(band=pd.cut(rows.groups, [0, *SIZE_BANDS.values()], labels=list(SIZE_BANDS)))


def _stacked(rows: pd.DataFrame, by: str) -> go.Figure:
    counts = _banded(rows).pivot_table("patterns", by, "band", "sum", fill_value=0, observed=True)
    counts = counts.loc[counts.sum(axis=1).sort_values(ascending=False, kind="stable").index]
    bars = [
        go.Bar(
            x=counts[band],
            y=list(range(len(counts))),
            orientation="h",
            name=band,
            marker_color=theme.rgba(theme.BLUE, 0.22 + 0.13 * list(SIZE_BANDS).index(band)),
            hovertemplate=f"%{{x}} patterns of {band} groups<extra></extra>",
        )
        for band in counts.columns
    ]
    return theme.figure(
        *bars,
        height=130 + 30 * len(counts),
        barmode="stack",
        showlegend=True,
        legend={
            "title_text": "Groups",
            "traceorder": "normal",
            "xref": "container",
            "yref": "container",
            "yanchor": "top",
        },
        margin_t=56,
        xaxis_title_text="Patterns",
        yaxis={**theme.name_axis(counts.index, 28), "autorange": "reversed"},
    )
