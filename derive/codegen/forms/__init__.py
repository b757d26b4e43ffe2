"""Equal forms of an expression, each one made to be accurate around a given point."""
