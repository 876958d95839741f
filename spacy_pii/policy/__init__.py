"""What happens to each finding: modes, and the policies that choose among them. See docs/policies.md."""

from spacy_pii.policy.choosing import Chooser, ModeSetting
from spacy_pii.policy.modes import register_mode

__all__ = ["Chooser", "ModeSetting", "register_mode"]
