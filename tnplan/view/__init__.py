"""The text as a reader sees it, which is the text that rules match.

Odd spaces and hard wraps are spaces in it, entities are characters, and tags are gone. An `Edit`
records each place where it differs from what was written, so that pieces can be mapped back.
"""
