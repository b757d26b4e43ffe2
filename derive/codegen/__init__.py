"""From a formula to a stable program, and from that to source for a back end."""
