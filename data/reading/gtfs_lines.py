"""Which routes of a GTFS feed are one line, and what riders call it."""

import pandas as pd


def name_lines(routes: pd.DataFrame) -> pd.DataFrame:
    """route_id, line. `routes` has the columns of routes.txt, agency_name and stop_names.

    A line goes by its short name, or else its long name, or else its id. Feeds often hold a line
    as several routes, one for each timetable or direction. Routes that only share a name, such as
    tram 1 and bus 1, stay apart, and each has in brackets what tells it from the others.
    """
    names = routes.route_short_name.astype("str").fillna(routes.route_long_name.astype("str"))
    lines = routes[["route_id"]].assign(line=names.fillna(routes.route_id))
    for name, namesakes in routes[lines.line.duplicated(keep=False)].groupby(lines.line):
        groups = _same_line(namesakes)
        if len(groups) > 1:
            firsts = routes.loc[[min(group) for group in groups]]
            telling = next(
                firsts[column]
                for column in ("agency_name", "route_long_name", "route_id")
                if firsts[column].nunique() == len(groups)
            )
            for group, text in zip(groups, telling, strict=True):
                lines.loc[sorted(group), "line"] = f"{name} ({text})"
    return lines


def _same_line(routes: pd.DataFrame) -> list[set[int]]:
    """Routes of one agency and mode are one line if they share a stop's name or their long name."""
    import networkx

    graph = networkx.Graph()
    for route in routes.astype(object).fillna("").itertuples():
        operated = (route.agency_id, route.route_type)
        shared = [*route.stop_names, *filter(None, [route.route_long_name])] or [""]
        graph.add_edges_from((route.Index, (operated, text)) for text in shared)
    return [nodes & set(routes.index) for nodes in networkx.connected_components(graph)]
