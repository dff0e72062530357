"""Turning masters and exercise definitions into notebooks, visible cases and pages."""
