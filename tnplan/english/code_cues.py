"""The words that announce a code or a label, and what may stand between them and it."""

from tnplan.cues import Cue
from tnplan.scanner import any_of
from tnplan.tables.common_words import words

_MARKS = r"[:#*`\"'“(.…•=\n ]{1,8}"
_NUMBER_SIGN = r"(?i:\.?[ ]?(?:numbers?|nos?\.|num\.?|ids?|\#))"
_LINKS = any_of(
    words("""
    is are was were us me them at on in with to of be will should now your our the number numbers
    no. reads as directly either toll-free free
    """)
)
_EARLIER_CODES = r"(?:[A-Z\d][A-Z\d\-]{2,15}(?:,[ ]|,?[ ](?:or|and|to)[ ])){0,4}"
"""The first codes of a list, whose cue holds for the last one too."""

_EARLIER_PLACES = r"(?:\d\w{1,3}(?:,[ ]|,?[ ](?:and|or|to)[ ]|[/–\-])){0,4}"
_WHOM_TO_CALL = r"(?:[ ](?:us|me|them))?(?:[ ](?:at|on))?"
_PREFIX = r"(?:[A-Z]{1,3}[ \-]?)?"

_SECRETS = [
    *words("code codes pin pins passcode password otp cvv cvc digits zip zipcode postcode"),
    *("last four", "last 4"),
]
_ALWAYS_CODES = [
    *_SECRETS,
    *words("""
    extension id ids serial ssn isbn issn uid imei sku upc rx tracking confirmation reference
    routing iban clabe bsb mrn npi ein pid vin phone tel telephone fax mobile dial chmod permissions
    ending hotline helpline lifeline voicemail combination squawk
    """),
    *("end in", "ends in", "ends with", "starts with", "starting with", "beginning with"),
]
_SOMETIMES_CODES = words("""
    order orders flight flights ticket tickets booking account accounts acct card cards license
    licence plate passport invoice invoices policy claim case check cheque prescription
    prescriptions member membership transaction receipt item batch lot reservation incident bug pr
    visa mastercard amex checking savings call calling text texting ring ext ref conf employee
    patient customer student request confirmation rma po punch quote
""")

CODE = Cue(
    _ALWAYS_CODES,
    within=64,
    between=rf"(?!\.[ \n]\Z)(?:[ ](?i:{_LINKS})){{0,4}}{_MARKS}{_EARLIER_CODES}{_PREFIX}",
)
"""What follows is read digit by digit: "your PIN is now 4417"."""

CODE_OR_COUNT = Cue(
    _SOMETIMES_CODES,
    within=64,
    between=rf"{_WHOM_TO_CALL}{_NUMBER_SIGN}?{_MARKS}{_EARLIER_CODES}{_PREFIX}",
)
"""The same, unless the number counts something: "order 4417", but "order 500 chairs"."""

NAMED_NUMBER = Cue(
    words("number numbers"), within=64, between=rf"(?:,|[ ](?:is|are|was))?{_MARKS}{_EARLIER_CODES}"
)
SECRET_IS = Cue(_SECRETS, within=64, between=r"[^.\n]{0,56}(?:[ ](?:is|are|was|to|be)|:)[ ]")
"""As in "the code that we sent to your phone is 4417"."""

ABOUT_CODES = Cue(
    [
        *_ALWAYS_CODES,
        *_SOMETIMES_CODES,
        *words("number numbers reply sms enter verification set model part"),
    ],
    within=80,
)
ABOUT_CALLS = Cue(
    words("call calling dial text ring phone contact emergency emergencies"), within=80
)
ABOUT_CARDS = Cue(words("card cards account accounts number visa mastercard amex phone"), within=80)

_LABELS = words("""
    room rooms rm suite ste apt apartment unit cabin stateroom locker bus route rte highway hwy
    interstate exit form forms error errors status http port ports cessna tcp udp boeing airbus
    embraer rtx gtx rx geforce radeon ryzen model series s&p ftse nikkei russell fortune section
    rule channel box platform gate train windows office microsoft math bio chem econ psych physics
    biology chemistry cs iso rfc indy daytona levi's formula build vlan
""")
LABEL = Cue(
    [*_LABELS, "error code", "status code", "response code", "exit code"],
    within=48,
    between=rf"{_NUMBER_SIGN}?\.?:?[ /]\#?{_EARLIER_CODES}",
)
"""What follows is read in pairs of digits: "room four twelve"."""

PLACE = Cue(
    words("""
    seat seats gate gates row rows room apt apartment unit flat suite exit terminal platform section
    size sizes figure fig table question problem exercise form class grade bus route stage type
    runway level model cabin berth car coach bay lot part step line box schedule
    """),
    between=rf"\.?(?:[ ](?:is|are|number|to|now|from)){{0,3}}:?[ ]{_EARLIER_PLACES}",
)
"""A letter after the number is a letter, and no unit: "seat 23F"."""
