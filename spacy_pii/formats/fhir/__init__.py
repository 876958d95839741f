"""FHIR resources in JSON: what each value is, and the records that they make."""
