"""Gives tasks to `browse do`, and replays them."""
