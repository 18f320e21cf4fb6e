//! Installs the recording hooks into a GenMC source tree.
