"""The figures of Travel patterns."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ridelens.analytics.model.names import Names
from ridelens.analytics.model.network import stations
from ridelens.analytics.patterns import layout, naming
from ridelens.analytics.patterns.analysis import NUMBERED, Patterns
from ridelens.analytics.patterns.usage import ANY_DAY
from ridelens.data import words
from ridelens.data.days import WEEKEND, WORKING
from ridelens.figures import charts, theme
from ridelens.figures.exhibit import exhibit
from ridelens.figures.maps import Map

MOST_EDGES = 1_200
MAPPED_PAIRS = 25
ADDED, CUT = "#7a4fe0", "#e0324b"
"""Unlike the colours of groups. A link that was cut is dashed too."""
DAY_GROUPS = {WORKING: "Working day", WEEKEND: "Weekend day", ANY_DAY: "Any day"}
SIZE_BANDS = {"2": 2, "3": 3, "4": 4, "5": 5, "6–10": 10, "11–20": 20, "Over 20": np.inf}


def palette(result: Patterns) -> dict[str, str]:
    """Groups are coloured by fare type, or by time of day where there is only one."""
    types = result.rider_types
    return theme.colours(types if len(types) > 1 else map(str.capitalize, naming.PERIODS))


def colour_of(result: Patterns, pattern: int) -> str:
    return palette(result).get(result.families[pattern], theme.GREY)


def _changes(result: Patterns) -> dict[str, int]:
    return layout.changes(result.polished.rounds[0], result.polished.rounds[result.shown_round])


def _sampled(edges: int) -> str:
    return "; a sample" if edges > MOST_EDGES else ""


def _edges_before(result: Patterns) -> str:
    edges = result.polished.rounds[0].edges
    return words.count(edges, "link") + _sampled(edges)


def _edges_after(result: Patterns) -> str:
    changes = _changes(result)
    return (
        f"{changes['added']:,} links added, {changes['cut']:,} cut{_sampled(sum(changes.values()))}"
    )


def _is_last(result: Patterns) -> bool:
    return result.shown_round == len(result.polished.rounds) - 1


def _has_one(result: Patterns) -> bool:
    return result.chosen > 0


def _chosen(result: Patterns) -> str:
    return f"{result.chosen}. {result.chosen_pattern['name']}"


def _share(result: Patterns) -> str:
    pattern = result.chosen_pattern
    share = f"{words.percent(pattern.share)} of rides ({pattern.rides:,.0f})"
    return share if pattern.firm else f"{share}; not firm"


@exhibit("patterns.before", "Before polishing", _edges_before)
def before(result: Patterns) -> go.Figure:
    return _graph(result, 0, numbered=False)


@exhibit(
    "patterns.after",
    lambda result: "After polishing" if _is_last(result) else f"After round {result.shown_round}",
    _edges_after,
)
def after(result: Patterns) -> go.Figure:
    return _graph(result, result.shown_round, numbered=_is_last(result))


def _strokes(places: np.ndarray, edges: np.ndarray, change: str, faint: float) -> go.Scatter:
    ends = np.full((len(edges), 3, 2), np.nan, np.float32)
    ends[:, :2] = places[edges]
    x, y = ends.reshape(-1, 2).T
    line = {
        "kept": {"width": 1, "color": theme.rgba(theme.GREY, faint)},
        "added": {"width": 1.8, "color": theme.rgba(ADDED, min(faint + 0.3, 1))},
        "cut": {"width": 1.8, "color": theme.rgba(CUT, min(faint + 0.3, 1)), "dash": "3px,2px"},
    }[change]
    return go.Scatter(x=x, y=y, mode="lines", hoverinfo="skip", line=line, name=change.capitalize())


def _graph(result: Patterns, step: int, numbered: bool) -> go.Figure:
    """The groups after `step` rounds of polishing, with what that did to their links. Once the
    patterns are numbered, only the groups of firm ones are in full colour."""
    nodes, drawn = result.nodes, result.polished.rounds[step]
    shown, places = nodes.rides.notna().to_numpy(), nodes[["x", "y"]].to_numpy(np.float32)
    edges = layout.sample_edges(result.polished.rounds[0], drawn, MOST_EDGES)
    faint = 0.7 if sum(map(len, edges.values())) < 400 else 0.4
    traces = [
        _strokes(places, own[shown[own].all(axis=1)], change, faint)
        for change, own in edges.items()
    ]

    joined = (drawn.joined @ drawn.sizes > 1)[drawn.twin_of]
    colours = (
        naming.family(nodes, result.dataset.facts.rider_types)
        .map(palette(result))
        .fillna(theme.GREY)
        .where(joined, "")
    )
    strength = np.where(result.in_firm_pattern | (not numbered), 0.9, 0.3)
    largest = 12 if len(nodes) < 300 else 9
    sizes = (4 + (largest - 4) * np.sqrt(nodes.rides / nodes.rides.max())).to_numpy(np.float32)
    who = Names.of(result.dataset).fare_type
    tips = np.array([
        f"{theme.text(who(node.rider_type))}, {DAY_GROUPS.get(node.day_type, node.day_type)} "
        f"{words.clock(node.hour)}<br>"
        f"{words.count(node.rides, 'ride')}" + (f", pattern {node.pattern:.0f}" if node.pattern else "")
        for node in nodes.itertuples()
    ])  # fmt: skip
    for colour, rows in sorted(colours.groupby(colours).indices.items()):
        rows = rows[shown[rows]]
        marker = {
            "size": sizes[rows],
            "color": colour or theme.GREY,
            "opacity": strength[rows] if colour else 0.3,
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
                showlegend=False,
            )
        )

    hidden = {"visible": False, "range": [-0.04, 1.04], "fixedrange": True}
    numbers = _numbers(result, result.chosen) if numbered else []
    return theme.figure(
        *traces,
        height=370,
        showlegend=step > 0,
        meta=theme.SKETCH,
        legend_itemwidth=30,
        xaxis=hidden,
        yaxis=hidden,
        annotations=numbers,
    )


def _numbers(result: Patterns, chosen: int) -> list[dict]:
    aside = {"xshift": 18, "yshift": 18}
    return [
        theme.badge(x, y, n, n == chosen) | aside
        for n, x, y in result.middles.dropna().itertuples(index=False)
    ]


@exhibit("patterns.sweep", "Which threshold?", "high clustering and low density mean clear groups")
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
                "line": {"width": 3 if column == "suggested" else 0},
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


@exhibit("patterns.grids", _chosen, _share, main=True, when=_has_one)
def grids(result: Patterns) -> go.Figure:
    """For each fare type in the chosen pattern, its rides by day and hour."""
    members, (days, hours) = result.chosen_members, result.week
    types = list(members.rider_type.unique())
    height = 60 + len(types) * (30 + (26 if len(types) == 1 else 17) * len(days))
    figure = theme.figure(height=height, margin_t=26).set_subplots(
        len(types),
        1,
        subplot_titles=[theme.text(Names.of(result.dataset).fare_type(each)) for each in types],
        vertical_spacing=34 / height,
        shared_xaxes=True,
    )
    labels = {
        "y": [DAY_GROUPS.get(day, day[:3]) for day in days],
        "customdata": [list(map(words.clock, hours))] * len(days),
    }
    for row, rider_type in enumerate(types, 1):
        own = members[members.rider_type == rider_type]
        grid = charts.grid(own, "rides", day_type=days, hour=hours)
        colour = palette(result).get(rider_type) or colour_of(result, result.chosen)
        cells = charts.heat(grid, "Rides", "%{y} %{customdata}: %{z:,.0f} rides")
        shades = [(0, theme.FAINT), (1e-9, theme.rgba(colour, 0.3)), (1, colour)]
        cells.update(colorscale=shades, zmax=members.rides.max(), showscale=row == 1, **labels)
        for trace in (cells, *charts.crosses_on(cells, showlegend=False)):
            figure.add_trace(trace, row, 1)
    figure.update_yaxes(autorange="reversed", showgrid=False, automargin=True, dtick=1)
    figure.update_xaxes(showgrid=False, zeroline=False).update_xaxes(
        theme.hour_axis(hours, 3), row=len(types)
    )
    return figure.update_annotations(font_size=theme.FONT_SIZE, x=0, xanchor="left")


@exhibit(
    "patterns.pair_map",
    "Where it travels",
    lambda result: f"pattern {result.chosen}",
    main=True,
    when=_has_one,
)
def pair_map(result: Patterns) -> Map:
    plan, known = Map(), stations(result.dataset)
    plan.add_network(result.dataset)
    pairs = result.chosen_pairs.head(MAPPED_PAIRS)
    plan.add_flows(pairs, "rides", known, "ride", colour_of(result, result.chosen))
    return plan


@exhibit("patterns.top_pairs", "Its busiest pairs", when=_has_one)
def top_pairs(result: Patterns) -> go.Figure:
    pairs = result.chosen_pairs.head(5)
    colour = colour_of(result, result.chosen)
    return charts.flow_ranking(pairs, pairs.rides, "Rides in all", colour, 26)


@exhibit(
    "patterns.stability",
    "Would it survive?",
    "another threshold, or another draw",
    when=_has_one,
)
def stability(result: Patterns) -> go.Figure:
    """For the largest patterns and the chosen one: the thresholds at which each holds."""
    first = result.listed.pattern[:NUMBERED]
    rows = (
        result.patterns[["pattern", "name"]]
        .merge(result.stability)
        .set_index("pattern", drop=False)
    )
    rows = rows.loc[list(dict.fromkeys([*first, result.chosen]))]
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
    names = charts.known_names(
        (f"{row.pattern}. {row.name}" for row in rows.itertuples()), rows.threshold_to
    )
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


@exhibit("patterns.by_size", "Patterns by size")
def by_size(result: Patterns) -> go.Figure:
    sizes = _banded(result.by_size).groupby("band", observed=False).patterns.sum()
    return charts.ranking([f"{band} groups" for band in sizes.index], sizes, "Patterns")


@exhibit("patterns.by_shared", "Patterns by what their groups share")
def by_shared(result: Patterns) -> go.Figure:
    return _stacked(result.by_shared, "in_common")


@exhibit("patterns.by_rider_type", "Patterns by fare type")
def by_rider_type(result: Patterns) -> go.Figure:
    rows = result.by_rider_type
    names = rows.rider_type.map(Names.of(result.dataset).fare_type)
    return _stacked(rows.assign(rider_type=names), "rider_type")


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
