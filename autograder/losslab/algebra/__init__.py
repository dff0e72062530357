"""Deciding whether two SymPy expressions are equal."""
