from uncloak.batch.fields import CENSOR, censor_fields
from uncloak.cli import display
from uncloak.cli.texts import Job

JOB = Job(
    "Put stars over abuse, disguised or not.",
    censor_fields,
    lambda shield, text, _: {"censored": shield.censor(text)},
    lambda shield, text, _: display.console().print(display.visible(shield.censor(text)), soft_wrap=True),
    name="censor",
    names=CENSOR,
)
