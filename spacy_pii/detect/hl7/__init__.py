"""HL7 version 2: what each value of a segment is, in a file or pasted into text."""
