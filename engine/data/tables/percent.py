"""A sheet stores 12% as 0.12, while the text "12%" is read as 12."""


def percent_factor(known_unit: str, unit: str) -> float:
    """What brings a column to an earlier table's scale, if the one without the sign is fractions.

    Only the values can tell whether it is.
    """
    return {("%", ""): 100.0, ("", "%"): 0.01}.get((known_unit, unit), 1.0)
