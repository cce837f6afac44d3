"""Writes graph files with other libraries, or reads commlab's exports with them.

The request on standard input names a directory. If it also has "edges", the files are written.
"""

import json
import sys
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
from scipy import io, sparse


def write_all_formats(directory: Path, node_count: int, edges: list) -> None:
    """Writes one weighted, undirected graph with 0-based node ids in each format."""
    graph = nx.empty_graph(node_count)
    graph.add_weighted_edges_from(edges)
    for extension in ("gml", "graphml", "gexf", "pajek", "edgelist", "adjlist"):
        getattr(nx, f"write_{extension}")(graph, directory / f"networkx.{extension}")
    (directory / "networkx.json").write_text(json.dumps(nx.node_link_data(graph)))
    (directory / "cytoscape.json").write_text(json.dumps(nx.cytoscape_data(graph)))

    igraph_graph = igraph.Graph(node_count, [edge[:2] for edge in edges])
    igraph_graph.es["weight"] = [edge[2] for edge in edges]
    igraph_graph.write_gml(str(directory / "igraph.gml"))
    igraph_graph.write_pajek(str(directory / "igraph.net"))

    matrix = nx.to_scipy_sparse_array(graph, dtype=float)
    dense = matrix.toarray()
    io.mmwrite(directory / "sparse.mtx", matrix)
    io.mmwrite(directory / "dense.mtx", dense)
    io.savemat(directory / "sparse.mat", {"Network": matrix})
    io.savemat(directory / "packed.mat", {"whatever": matrix}, do_compression=True)
    io.savemat(
        directory / "dense.mat", {"A": dense.astype(np.float32)}, do_compression=True
    )
    for sparse_format in ("csr", "csc", "coo"):
        sparse.save_npz(
            directory / f"{sparse_format}.npz", matrix.asformat(sparse_format)
        )
    np.save(directory / "big-endian.npy", dense.astype(">f8"))
    np.savetxt(directory / "matrix.txt", dense)
    np.savetxt(directory / "rows.txt", np.array(edges))
    edge_index = np.array([edge[:2] for edge in edges])
    np.savez(directory / "by-rows.npz", edge_index=edge_index)
    np.savez(
        directory / "by-columns.npz",
        edge_index=np.asfortranarray(edge_index.astype(">i2")),
    )
    np.savez_compressed(
        directory / "wide.npz", edge_index=edge_index.T.astype(np.uint8)
    )


def summarise_graph(graph: nx.Graph) -> dict:
    return {
        "nodes": {str(node): data for node, data in graph.nodes(data=True)},
        "edges": graph.size(),
        "weight": graph.size(weight="weight"),
        "directed": graph.is_directed(),
    }


def read_exports(directory: Path) -> dict:
    igraph_graph = igraph.Graph.Read_GraphML(
        str(directory / "out.graphml")
    ).to_networkx()
    return {
        "gexf": summarise_graph(nx.read_gexf(directory / "out.gexf")),
        "graphml": summarise_graph(nx.read_graphml(directory / "out.graphml")),
        "json": summarise_graph(
            nx.node_link_graph(json.loads((directory / "out.json").read_bytes()))
        ),
        "igraph": summarise_graph(
            nx.relabel_nodes(igraph_graph, dict(igraph_graph.nodes(data="id")))
        ),
    }


request = json.load(sys.stdin.buffer)
if "edges" in request:
    write_all_formats(Path(request["directory"]), request["nodes"], request["edges"])
    print("null")
else:
    json.dump(read_exports(Path(request["directory"])), sys.stdout)
