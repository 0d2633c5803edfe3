"""A unit's full stop ends a sentence only where one ends."""

import pytest

from tests.tnplan.support import pieces, spoken


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Add 8 oz. flour.", "Add eight ounces flour."),
        ("Wait 5 min. before serving.", "Wait five minutes before serving."),
        ("Use 2 Tbsp. Dijon mustard.", "Use two tablespoons Dijon mustard."),
        ("Add 1/2 tsp. salt.", "Add one half teaspoon salt."),
        ("Cook 16 oz. (1 lb.) pasta.", "Cook sixteen ounces (one pound) pasta."),
        ("It is 5 ft. 10 in. tall.", "It is five feet ten inches tall."),
        ("It has 900 sq. ft. of space.", "It has nine hundred square feet of space."),
        ("It is $5/mo. for now.", "It is five dollars per month for now."),
        ("- 2 tbsp. Ketchup\n", "two tablespoons Ketchup.\n"),
        ("It weighs 8 oz. Shipping is free.", "It weighs eight ounces. Shipping is free."),
        ("Bake for 20 min. Then cool.", "Bake for twenty minutes. Then cool."),
        ("It weighs 5 kg. 3 are left.", "It weighs five kilograms. three are left."),
        ("Take 2 oz.", "Take two ounces."),
    ],
)
def test_a_units_stop(text, reading):
    assert spoken(text) == reading
    assert pieces(text, "en") == pieces([text], "en")
