"""Words as data. A new unit, currency or symbol is one line here, for both languages."""
