//! The recorder that GenMC links.
