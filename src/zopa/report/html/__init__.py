"""Offline HTML pages. They compute no score, request nothing, and treat all names as text."""
