//! Events, graphs and exploration trees, and their file formats.
