"""Short words that tell English from the other languages in Latin letters."""


def words(listed: str) -> list[str]:
    return listed.split()


def pairs(listed: str) -> dict[str, str]:
    """Between commas, a short form and then its reading."""
    return dict(entry.strip().split(" ", 1) for entry in listed.split(","))


ENGLISH = set(words("the is are and of to you it that for with this have be we your on at from by"))
NOT_ENGLISH = set(
    words("""
    der das und ist sind ich nicht ein eine habe haben gibt wir sie mit für kostet zu auf um bitte
    le les est sont je nous vous il elle une des et avec pour dans j'ai c'est du au
    el las es tengo tiene una que por para cuesta del y unos
    sono ci che di della gli costa alle uno
    eu tenho tem são uma não você custa
    """)
)
