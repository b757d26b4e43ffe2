"""The normal form: a rational function of atoms, with what is known of their signs.

Every law here holds wherever the expression that it is applied to is defined. In particular the
denominator of a normal form is not zero there, so a numerator of zero means a value of zero.
"""
