"""The method, written as its definition reads."""

import itertools
import math
from collections import Counter
from fractions import Fraction

import networkx as nx


def links(rides, t_min=1.65, two_sided=False):
    """`rides` is a list of (group, pair). Returns each group's set of linked pairs."""
    groups, pairs = Counter(g for g, _ in rides), Counter(p for _, p in rides)
    linked = {group: set() for group in groups}
    for (group, pair), observed in Counter(rides).items():
        t = (observed - groups[group] * pairs[pair] / len(rides)) / math.sqrt(observed)
        if (abs(t) if two_sided else t) >= t_min:
            linked[group].add(pair)
    return linked


def join(sets, threshold):
    graph = nx.empty_graph(list(sets))
    for a, b in itertools.combinations(sets, 2):
        union = sets[a] | sets[b]
        if union and Fraction(len(sets[a] & sets[b]), len(union)) >= Fraction(str(threshold)):
            graph.add_edge(a, b)
    return graph


def polish(graph, threshold):
    history = []
    while (edges := {frozenset(edge) for edge in graph.edges}) not in history:
        history.append(edges)
        graph = join({node: {node, *graph[node]} for node in graph}, threshold)
    common = set.intersection(*history[history.index(edges) :])
    return nx.Graph([tuple(edge) for edge in common])


def cliques(graph):
    return {frozenset(clique) for clique in nx.find_cliques(graph) if len(clique) > 1}


def sweep_point(graph):
    graph = graph.subgraph(node for node in graph if graph.degree[node])
    return (nx.average_clustering(graph), nx.density(graph)) if graph else (math.nan, math.nan)


def choose(linked, rides):
    """Polish at every threshold, and take the best by the written rule."""
    sizes, ranked = Counter(group for group, _ in rides), []
    for threshold in (step / 100 for step in range(1, 101)):
        graph = join(linked, threshold)
        if graph.number_of_edges():
            found = cliques(polish(graph, threshold))
            held = set().union(*found)
            miss = 2
            if found:
                miss = max(Fraction(1, 2) - Fraction(sum(sizes[g] for g in held), len(rides)), 0)
                miss += max(Fraction(max(map(len, found)), len(held)) - Fraction(1, 3), 0)
            clustering, density = sweep_point(graph)
            ranked.append((miss, -round(clustering, 12), density, threshold))
    return min(ranked)[-1] if ranked else 0.01
