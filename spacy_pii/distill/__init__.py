"""From labelled text to an exported model."""

import spacy_pii.detect.ner  # noqa: F401  # turns ONNX Runtime's telemetry off before a step can load it
