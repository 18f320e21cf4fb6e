//! Relations derived from a graph.
