"""Collectives, meshes and services."""
