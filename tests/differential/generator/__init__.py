"""Seeded random programs."""
