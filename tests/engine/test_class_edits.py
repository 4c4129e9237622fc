"""The class that a suspect row had follows what is done to the classes."""

from dataclasses import replace

import numpy as np

from engine.core import edits


def test_suspects_follow_their_classes():
    table = edits.set_labels(edits.new_table(3), np.arange(3), ["A", "B", "C"])
    table = replace(table, suspects={0: "B", 1: "C"})
    assert edits.rename_class(table, 1, "ore").suspects == {0: "ore", 1: "C"}
    assert edits.rename_class(table, 1, "c").suspects == {0: "C", 1: "C"}
    assert edits.delete_class(table, 2).suspects == {0: "B"}
    assert edits.set_labels(table, np.arange(2), ["a", "A"]).suspects == {0: "B"}
