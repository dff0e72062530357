"""Downloads from, and gradebooks for, learning management systems."""
