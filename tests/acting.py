"""Making a change as the editor does."""

import uuid

from curation.corrections import Intent, carry_out
from curation.drafting import Drafter
from curation.settings import Models


def do(project, name, action, author="you"):
    intent = Intent(uuid.uuid4().hex, name, project.history.get(name).revision, action)
    return carry_out(project, intent, author, lambda: Drafter(project, Models())).segment
