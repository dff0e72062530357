"""The catalogue of mistakes, each written once as a wrong version of one step of a calculation."""
