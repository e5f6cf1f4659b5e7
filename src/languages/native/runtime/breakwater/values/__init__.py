"""Reads C, C++ and Rust values with bounded work, whatever the memory holds."""
