"""Running students' code apart from the judge. Nothing here may import the references."""
