"""Find PII: rules, the model, and the filters on its predictions."""
