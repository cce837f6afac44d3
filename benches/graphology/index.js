export { UndirectedGraph } from "graphology";
export { default as louvain } from "graphology-communities-louvain";
export { default as forceAtlas2 } from "graphology-layout-forceatlas2";
