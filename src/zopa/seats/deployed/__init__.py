"""Agents that are deployed elsewhere, and are reached by their address."""
