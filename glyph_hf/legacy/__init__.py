"""Turns what earlier releases stored into today's form, as it is opened.

Model folders are upgraded in `models/upgrade.py`, which has to travel with them.
"""
