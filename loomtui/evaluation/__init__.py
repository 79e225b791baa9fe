"""Measures how well the configured model reads, on fictional scenarios in a throwaway store.

Each file in `scenarios/` holds a few days of someone's messages, labelled with what should be true at the end.
`scenario` loads one, `play` feeds it through the same pipeline as real mail, and `scoring` compares the outcome with
the labels. The labels never reach the store or the model.
"""
