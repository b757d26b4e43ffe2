"""The language of claims: expressions, domains, the table of functions, and their readers."""
