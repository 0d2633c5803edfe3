"""The scanner's rules for formulas."""

from tnplan.cues import IN_CODE
from tnplan.latex import delimiters
from tnplan.latex.speaker import read_formula
from tnplan.letters import has_han
from tnplan.mandarin.words import MEASURE
from tnplan.scanner import Match, Rule

# A formula that opens its sentence takes the language of the words after it.
_AT_SENTENCE_START = r"(?<=(?:[\n。！？]|[.!?][ ])[ \-*\d.]{0,5})"
_MORE_FORMULAS = r"(?:[, ]{0,2}\$[^$\n]{1,16}\$){0,2}"
_OTHER_LANGUAGE_FOLLOWS = {
    "en": ("zh", rf"{_MORE_FORMULAS}\s{{0,3}}[\p{{Han}}，。、；：！？（]"),
    "zh": ("en", rf"{_MORE_FORMULAS},?[ ][a-z]{{2,12}}[ ][A-Za-z\d$]"),
}
_TWO_OF_SOMETHING = rf"(?<!第[ ]?)(?:\$2\$|\\\(2\\\))(?=[ ]?(?!次[方函根]|年级)(?:{MEASURE}))"


def opening_rules(language: str, may_switch: bool) -> list[Rule]:
    """For a formula that starts here. It is read in `language`, "en" or "zh", unless `may_switch`
    lets what follows show that its sentence is in the other one."""
    other, evidence = _OTHER_LANGUAGE_FOLLOWS[language]

    def read(match: Match) -> str:
        switches = match["other"] is not None and (other == "zh" or match["first"] is not None)
        spoken_language = other if switches else language
        if may_switch and has_han(match["formula"]):
            spoken_language = "zh"
        spoken = read_formula(match["formula"], spoken_language)
        return spoken + (match["ending"] or "")  # As in "the $n$th".

    def rule(pattern: str, first: str = r"[$\\]") -> Rule:
        if may_switch:
            start = f"(?:{_AT_SENTENCE_START}(?P<first>))?"
            pattern = f"{start}(?>{pattern})(?:(?={evidence})(?P<other>))?"
        return Rule(first, pattern, read, unless=IN_CODE)

    counts = [Rule(r"[$\\]", _TWO_OF_SOMETHING, lambda _: "两", unless=IN_CODE)]
    return [
        *(counts if may_switch else []),
        rule(delimiters.DISPLAY)._replace(kind="block"),
        *map(rule, delimiters.INLINE),
        rule(delimiters.ABSOLUTE_VALUE, first=r"\|"),
        Rule(r"\$", delimiters.STRAY_DELIMITER, lambda _: ""),
    ]


def resuming_rules(language: str) -> list[Rule]:
    """For the next stretch of a formula that was too long to be one piece."""

    def read(match: Match) -> str:
        return read_formula(match["formula"], language)

    return [Rule(r"(?s:.)", delimiters.NEXT_STRETCH, read)]
