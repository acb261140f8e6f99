"""Cells, numbers, times and titles in text, as people and spreadsheets write them."""
