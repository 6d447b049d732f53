"""The library's messages speak of the command line. The page has fields in place of flags, and no paths."""

import re

_ADVICE = {
    r"add --fresh": "build on no model",
    r"leave it out with --pages": "remove that page",
    r"; -m print overrules that": "; choose print under “Build on” to overrule that",
    r"; check the path": "; check the file",
    r"; check what made it": "; choose another file",
}
_FIELDS = re.compile(
    r"(?<![\w.-])--(charset|epochs|learning-rate|seed|plain|classifier|layers|activations|kernel|degree)\b"
)


def for_page(message: str) -> str:
    for advice, instead in _ADVICE.items():
        message = re.sub(advice, instead, message)
    return _FIELDS.sub(lambda flag: f"“{flag[1].replace('-', ' ').capitalize()}”", message)
