"""The figures of Station profiles."""

import textwrap
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ridelens.analytics.model.clusters import kinds
from ridelens.analytics.model.names import Names
from ridelens.analytics.profiles.analysis import Profiles
from ridelens.data import words
from ridelens.data.days import DAY_TYPES
from ridelens.figures import charts, clusters, theme
from ridelens.figures.exhibit import exhibit
from ridelens.figures.maps import Key, Map

MOST_MEMBERS = 40
MOST_LINES = 14
KIND_NAMES = {
    kinds.RESIDENTIAL: "Residential",
    kinds.BUSINESS: "Business",
    kinds.LEISURE: "Leisure",
    kinds.MIXED: "No clear lean",
}
WEEKDAY_LINES = {
    day: {"color": colour, "width": 2.5, "dash": "solid" if at < 5 else "dash"}
    for at, (day, colour) in enumerate(theme.colours(DAY_TYPES).items())
}


def palette(result: Profiles) -> list[str]:
    return clusters.colours(result.suggested_names)


def keys(result: Profiles) -> list[Key]:
    return [Key("dot", 12, c, name) for c, name in zip(palette(result), result.names, strict=True)]


def _unit(result: Profiles) -> str:
    return "riders an hour" if result.settings.scale == "size" else "percent of a mean day"


def _titles(result: Profiles) -> list[str]:
    return list(map(clusters.curve_title, result.curve_names))


def _chosen(result: Profiles) -> str:
    return result.stations.station_name[result.chosen]


def _mean_days(result: Profiles) -> np.ndarray:
    """By station, curve and hour."""
    return (
        result.mean_days[result.hours]
        .to_numpy()
        .reshape(-1, len(result.curve_names), len(result.hours))
    )


def _cluster_day(result: Profiles, cluster: int) -> np.ndarray:
    """By curve and hour."""
    means = result.curves["mean"][result.curves.cluster == cluster]
    return means.to_numpy().reshape(len(result.curve_names), -1)


def _curve(result: Profiles, values: np.ndarray, name: str, **style: Any) -> dict[str, Any]:
    hours = result.hours
    return {
        "x": np.arange(len(hours)) + 0.5,
        "y": values,
        "mode": "lines",
        "customdata": list(map(words.clock, hours)),
        "hovertemplate": f"{theme.text(name)}, %{{customdata}}: %{{y:,.1f}}<extra></extra>",
        **style,
    }


def _hourly(result: Profiles, rows: list, **options: Any) -> go.Figure:
    x, y = clusters.hour_axis(result.hours), {"rangemode": "tozero", "tickformat": ","}
    return clusters.panels(rows, _titles(result), x, y, **options)


def _dots(result: Profiles, x: np.ndarray, y: np.ndarray) -> dict[str, Any]:
    is_known = result.stations.cluster.notna().to_numpy() & ~np.isnan(x + y)
    table = result.stations[is_known]
    colours = np.array(palette(result))[table.cluster.astype(int) - 1]
    return {
        "x": x[is_known],
        "y": y[is_known],
        "mode": "markers",
        "marker": {
            "color": colours.tolist(),
            "size": 9 if len(table) < 500 else 5,
            "opacity": 0.85,
        },
        "text": (table.station_name.map(theme.text) + "<br>" + table.cluster_name.map(theme.text)),
        "hovertemplate": "%{text}<br>%{x:,.1f} and %{y:,.1f}<extra></extra>",
        "showlegend": False,
    }


def _diagonal(*values: np.ndarray) -> dict[str, Any]:
    ends = [0, min(np.nan_to_num(v).max() for v in values)]
    line = {"color": theme.GREY, "width": 1, "dash": "dot"}
    return {
        "x": ends,
        "y": ends,
        "mode": "lines",
        "line": line,
        "hoverinfo": "skip",
        "name": "Equal",
    }


def _station_map(result: Profiles, by: str, colours: dict[Any, str], legend: list[Key]) -> Map:
    plan = Map(legend=legend)
    places = result.stations.set_index("station").rename(columns={"station_name": "name"})
    places = places.dropna(subset=["lat", "cluster"]).sort_values("per_day", ascending=False)
    if len(places):
        plan.add_network(result.dataset, dots=False)
        biggest = 14 * np.clip((60 / len(places)) ** 0.35, 0.4, 1)
        radius = biggest * (0.35 + 0.65 * (places.per_day / max(places.per_day.max(), 1)) ** 0.5)
        tips = (
            places["name"]
            + "\n"
            + places.kind.map(KIND_NAMES)
            + "\nCluster: "
            + places.cluster_name
        )
        plan.add_dots(places.assign(tip=tips), radius, places[by].map(colours).to_numpy(), 0.95)
        plan.add_labels(places.groupby(by).head(1))
        plan.look_at(places)
    return plan


@exhibit("profiles.kind_map", "What kind each station is", "larger dots are busier", main=True)
def kind_map(result: Profiles) -> Map:
    held = set(result.make_up.kind)
    legend = [
        Key("dot", 12, colour, KIND_NAMES[kind])
        for kind, colour in clusters.KIND_COLOURS.items()
        if kind in held
    ]
    return _station_map(result, "kind", clusters.KIND_COLOURS, legend)


@exhibit(
    "profiles.make_up",
    "What each cluster holds",
    lambda result: f"stations that are alike in {result.settings.scale}",
    main=True,
)
def make_up(result: Profiles) -> go.Figure:
    numbers = range(1, len(result.names) + 1)
    grid = charts.grid(result.make_up, "stations", cluster=numbers, kind=clusters.KIND_COLOURS)
    bars = [
        go.Bar(
            x=grid[kind],
            y=list(range(len(grid))),
            orientation="h",
            name=KIND_NAMES[kind],
            marker_color=colour,
            hovertemplate=f"{KIND_NAMES[kind]}: %{{x}}<extra></extra>",
        )
        for kind, colour in clusters.KIND_COLOURS.items()
        if grid[kind].any()
    ]
    names = [" <br>".join(map(theme.text, textwrap.wrap(name, 26)[:2])) for name in result.names]
    axis = {**theme.name_axis(names), "ticktext": names, "autorange": "reversed", "ticksuffix": " "}
    legend = {"traceorder": "normal", "xref": "container", "yref": "container", "yanchor": "top"}
    return theme.figure(
        *bars, height=410, barmode="stack", showlegend=True, legend=legend, margin_t=56, yaxis=axis,
        xaxis_title_text="Stations",
    )  # fmt: skip


@exhibit("profiles.cluster_map", "Where they are", "by cluster; larger dots are busier")
def cluster_map(result: Profiles) -> Map:
    return _station_map(result, "cluster", dict(enumerate(palette(result), 1)), keys(result))


def has_peaks(result: Profiles) -> bool:
    return all(np.isin(result.hours, h).any() for h in (kinds.MORNING, kinds.EVENING))


@exhibit(
    "profiles.morning_evening",
    "Morning against evening",
    lambda result: _titles(result)[0].lower(),
)
def morning_evening(result: Profiles) -> go.Figure:
    at = result.peaks
    x, y = _mean_days(result)[:, 0, at].T
    what = result.curve_names[0][0].capitalize()
    unit = "" if result.settings.scale == "size" else ", % of the day"
    morning, evening = (f"{what} in the hour from {words.clock(result.hours[i])}{unit}" for i in at)
    traces = _diagonal(x, y), _dots(result, x, y)
    return theme.figure(
        *traces, height=430, showlegend=False, xaxis_title_text=morning, yaxis_title_text=evening
    )


@exhibit(
    "profiles.entries_exits",
    "Entries against exits",
    lambda result: f"in the two peaks, {_unit(result)}",
)
def entries_exits(result: Profiles) -> go.Figure:
    at = result.peaks
    values = _mean_days(result)
    row = [[_diagonal(*values[:, :2, i].T), _dots(result, *values[:, :2, i].T)] for i in at]
    titles = [f"The hour from {words.clock(result.hours[i])}" for i in at]
    return clusters.panels([row], titles, {}, {"title": "Exits"}, row_px=260, x_title="Entries")


@exhibit(
    "profiles.cluster_curves",
    "A day in each cluster",
    lambda r: f"{_unit(r)}; the mean, and its stations behind",
    main=True,
)
def cluster_curves(result: Profiles) -> go.Figure:
    rows, titles, values = [], [], _mean_days(result)
    x, numbers = (
        np.arange(len(result.hours)) + 0.5,
        result.mean_days.cluster[:: len(result.curve_names)],
    )
    for k, (name, colour) in enumerate(zip(result.names, palette(result), strict=True)):
        members, mean = values[numbers.to_numpy() == k + 1], _cluster_day(result, k + 1)
        drawn = members[:: -(-len(members) // MOST_MEMBERS)]
        rows.append(
            [
                [
                    clusters.bundle(x, drawn[:, c], theme.rgba(colour, 0.28)),
                    _curve(result, mean[c], name, line={"color": colour, "width": 4}),
                ]
                for c in range(values.shape[1])
            ]
        )
        examples = theme.text(result.clusters.examples.fillna("examples withheld")[k], 60)
        titles.append(
            f'<span style="color:{colour}">●</span> <b>{theme.text(name, 60)}</b> · '
            f"{words.count(len(members), 'station')}: {examples}"
        )
    return _hourly(result, rows, row_px=100, row_titles=titles)


@exhibit(
    "profiles.raw_and_smooth",
    _chosen,
    lambda r: f"{_unit(r)}: counted (dots), smoothed (line), its cluster (dashes)",
)
def raw_and_smooth(result: Profiles) -> go.Figure:
    at, grid, values = result.chosen, result.grid, _mean_days(result)
    cluster = int(result.stations.cluster[at])
    smooth, colour = result.smooth_days[grid].to_numpy(), palette(result)[cluster - 1]
    usual = _cluster_day(result, cluster)
    row = [
        [
            _curve(result, usual[c], "Its cluster", line={"color": theme.GREY, "dash": "dash"}),
            {"x": grid, "y": smooth[c], "line": {"color": colour, "width": 3}, "hoverinfo": "skip"},
            _curve(result, values[at, c], "Counted", mode="markers", marker_color=colour),
        ]
        for c in range(len(usual))
    ]
    return _hourly(result, [row])


@exhibit(
    "profiles.weekdays",
    "Its week, day by day",
    lambda result: f"{_chosen(result)}, riders an hour",
    when=lambda result: result.has_weekdays,
)
def weekdays(result: Profiles) -> go.Figure:
    rows = result.weekdays
    hours = np.unique(rows.hour)
    directions = rows.direction.unique()
    row = [
        [
            {
                "x": np.searchsorted(hours, own.hour) + 0.5,
                "y": own.riders,
                "mode": "lines",
                "name": day if own.riders.notna().any() else f"{day} (withheld)",
                "legendgroup": day,
                "showlegend": direction == directions[0],
                "line": WEEKDAY_LINES[day],
                "customdata": list(map(words.clock, own.hour)),
                "hovertemplate": f"{day}, %{{customdata}}: %{{y:,.1f}}<extra></extra>",
            }
            for day, own in rows[rows.direction == direction].groupby("day_type", sort=False)
        ]
        for direction in directions
    ]
    x, y = clusters.hour_axis(hours, 2), {"rangemode": "tozero", "tickformat": ","}
    figure = clusters.panels([row], list(map(str.capitalize, directions)), x, y, row_px=230)
    return figure.update_layout(
        showlegend=True, legend={"y": 1.12, "traceorder": "normal"}, margin_t=60
    )


@exhibit("profiles.membership", "Which cluster it belongs to", "probability under the model")
def membership(result: Profiles) -> go.Figure:
    chances = result.memberships.probability.to_numpy().reshape(-1, len(result.names))
    own = chances[result.chosen].round(4)
    notes = [words.percent(chance) for chance in own]
    return charts.ranking(result.names, own, "", notes, palette(result), 36, in_own_order=True)


@exhibit("profiles.by_line", "Clusters by line", "stations")
def by_line(result: Profiles) -> go.Figure:
    grid = result.lines.pivot(index="line", columns="cluster", values="stations").fillna(0)
    grid = grid.loc[grid.index.isin(grid.sum(axis=1).nlargest(MOST_LINES).index)]
    bars = [
        go.Bar(
            x=grid[number],
            y=list(range(len(grid))),
            orientation="h",
            marker_color=palette(result)[number - 1],
            hovertemplate=f"{theme.text(result.names[number - 1])}: %{{x}}<extra></extra>",
        )
        for number in grid
    ]
    axis = {
        **theme.name_axis(grid.index.map(Names.of(result.dataset).line)),
        "autorange": "reversed",
        "ticksuffix": " ",
    }
    return theme.figure(
        *bars,
        height=380,
        barmode="stack",
        showlegend=False,
        yaxis=axis,
        xaxis_title_text="Stations",
    )


@exhibit("profiles.plane", "How far apart the clusters lie", "the discriminative plane")
def plane(result: Profiles) -> go.Figure:
    dots = _dots(result, result.stations.axis_1.to_numpy(), result.stations.axis_2.to_numpy())
    return theme.figure(
        dots | {"hovertemplate": "%{text}<extra></extra>"},
        height=380,
        xaxis={"title_text": "First axis", "showticklabels": False},
        yaxis={"title_text": "Second axis", "showticklabels": False},
    )


@exhibit("profiles.sweep", "How many clusters?", "higher is better; the ring marks the suggestion")
def sweep(result: Profiles) -> go.Figure:
    tried = result.sweep
    best, ring = tried[tried.suggested], {"size": 20, "symbol": "circle-open", "color": theme.RED}
    row = [
        [
            {
                "x": tried.clusters,
                "y": tried[score],
                "line_color": theme.BLUE,
                "mode": "lines+markers",
                "hovertemplate": "%{x} clusters: %{y:,.2f}<extra></extra>",
            },
            {
                "x": best.clusters,
                "y": best[score],
                "marker": ring | {"line_width": 3},
                "hoverinfo": "skip",
            },
        ]
        for score in ("bic", "silhouette")
    ]
    titles = ["Fit to the curves (BIC)", "Separation (silhouette)"]
    return clusters.panels([row], titles, {"dtick": 1}, {}, same_y=False, x_title="Clusters")


@exhibit(
    "profiles.principal_components",
    "The main ways in which stations differ",
    "principal components: first solid, second dashed",
)
def principal_components(result: Profiles) -> go.Figure:
    grid = result.grid
    styles = {"color": theme.BLUE, "width": 3}, {"color": theme.ORANGE, "width": 3, "dash": "dash"}
    row = [
        [
            {"x": grid, "y": y, "line": line, "hoverinfo": "skip"}
            for y, line in zip(shapes, styles, strict=True)
        ]
        for shapes in result.component_shapes
    ]
    y = {"title": "Weight", "zeroline": True, "zerolinecolor": theme.GREY}
    return clusters.panels([row], _titles(result), clusters.hour_axis(result.hours), y)


@exhibit(
    "profiles.covariance",
    "Which hours vary together",
    "covariance, as a share of its peak: blue with, orange against",
)
def covariance(result: Profiles) -> go.Figure:
    grid = result.grid[::2]
    scale = [(0, theme.RED), (0.5, theme.rgba(theme.GREY, 0)), (1, theme.BLUE)]
    style = {
        "type": "contour",
        "x": grid,
        "y": grid,
        "zmin": -1,
        "zmax": 1,
        "colorscale": scale,
        "contours": {"start": -0.9, "end": 0.9, "size": 0.2, "coloring": "heatmap"},
        "line": {"color": theme.GREY, "width": 0.7},
        "showscale": False,
        "hovertemplate": "%{z:.0%} of the peak<extra></extra>",
    }
    row = [[style | {"z": (z / max(z.max(), 1e-12)).round(3)}] for z in result.covariances]
    x = clusters.hour_axis(result.hours)
    return clusters.panels(
        [row], _titles(result), x, x | {"title": "Hour", "showgrid": False}, row_px=205
    )
