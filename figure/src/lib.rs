//! Lays out graphs and trees as scenes of shapes.
