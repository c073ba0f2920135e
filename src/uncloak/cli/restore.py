from dataclasses import asdict

from uncloak.batch.fields import RESTORE, restore_fields
from uncloak.cli import display
from uncloak.cli.texts import Job

JOB = Job(
    "Undo disguise, and show what was changed.",
    restore_fields,
    lambda shield, text, _: asdict(shield.restore(text)),
    lambda shield, text, _: display.show_restoration(display.console(), text, shield.restore(text)),
    name="restore",
    names=RESTORE,
)
