"""What each network sees of a Score. Weights know a feature by its name, so one that changes needs a new name."""

from score2lead.score import Array

type Features = dict[str, Array]  # by name, a value for each note or event


def prefixed(prefix: str, features: Features) -> Features:
    return {f"{prefix}.{name}": values for name, values in features.items()}
