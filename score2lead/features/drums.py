"""The General MIDI kit, reduced to the groups that mark meter."""

_LOUD = {"kick": (35, 36), "snare": (37, 38, 39, 40), "crash": (49, 52, 55, 57)}
KEYS = _LOUD | {
    "other_drums": tuple(key for key in range(128) if not any(key in keys for keys in _LOUD.values())),
    "pedal_hat": (44,),
    "hat": (42, 46),
    "ride": (51, 53, 59),
    "toms": (41, 43, 45, 47, 48, 50),
}
BASIC_GROUPS = (*_LOUD, "other_drums")
