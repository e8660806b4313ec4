from typing import Any

from analysis.core.text import pretrained
from surveys.core.errors import InputError
from surveys.management.base import PersenseCommand


class Command(PersenseCommand):
    help = "Download the pretrained models of the installed extras."

    def handle(self, **options: Any) -> None:
        wanted = [model for model in pretrained.MODELS if model.extra_installed]
        if not wanted:
            self.note('No installed extra needs a model. To add them: pip install ".[all]"')
        elif not any([self.fetch(model) for model in wanted]):  # noqa: C419 (try every one)
            raise InputError("No model could be fetched. Check the connection and try again.")

    def fetch(self, model: pretrained.Pretrained) -> bool:
        try:
            if not model.available:
                model.fetch()
        except Exception as error:  # the hub's client raises its HTTP library's errors too
            self.note(f"Could not reach {model.repository} ({type(error).__name__}).")
            if model.package:
                self.note(f"  `python -m spacy download {model.package}` gets it another way.")
            return False
        self.note(f"{model.repository} is ready.")
        return True
