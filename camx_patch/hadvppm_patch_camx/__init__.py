"""Puts hadvppm into a CAMx source tree. It needs only Python 3.6 and its standard library."""
