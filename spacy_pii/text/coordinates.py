"""How a latitude or a longitude is written."""

_NUMBER = r"\d{1,2}(?:[.,]\d{1,15})?"
#: Degrees, with or without a fraction, or with minutes and perhaps seconds.
ANGLE = (
    r"(?P<degrees>\d{1,3}(?:[.,]\d{1,20})?)"
    rf"(?:(?: ?(?:[°º˚]|deg\b) ?|d|[ :-](?=\d\d?(?:[ :-]{_NUMBER}|\.\d{{1,6}}) ?[NSEW]\b))"
    rf"(?P<minutes>{_NUMBER})(?![\d°])"
    rf"""(?:(?: ?['′´] ?|[m :-])(?P<seconds>{_NUMBER})(?![\d°])(?: ?(?:["″”]|''|′′)|s\b)?| ?['′´])?"""
    r"| ?(?:[°º˚]|deg\b))?"
)
#: A GPS receiver (NMEA 0183) runs the degrees and the minutes together.
RECEIVER_ANGLE = r"(?P<degrees>\d{2,3})(?P<minutes>[0-5]\d\.\d{2,8})"
