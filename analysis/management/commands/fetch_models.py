from typing import Any

from analysis.core.text.pretrained import MINILM, SPACY_ENGLISH, Pretrained
from surveys.core.errors import InputError
from surveys.management.base import PersenseCommand


class Command(PersenseCommand):
    help = "Download the pretrained models of the installed extras."

    def handle(self, **options: Any) -> None:
        from analysis.core.praise.encoders import Encoder, best_encoder
        from analysis.core.praise.language_model import FLAN_T5
        from analysis.praise.judging import built_in_judge

        wanted = [model for model in (MINILM, SPACY_ENGLISH, FLAN_T5) if model.extra_installed]
        if not wanted:
            self.note('No installed extra needs a model. To add them: pip install ".[all]"')
        elif not any([self.fetch(model) for model in wanted]):  # noqa: C419 (try every one)
            raise InputError("No model could be fetched. Check the connection and try again.")
        if best_encoder("en") is Encoder.LANGUAGE_MODEL:
            # Otherwise the first act that someone asks about would wait for this.
            self.note("Fitting the praise judge. The first time, that takes about a minute.")
            built_in_judge("en", Encoder.LANGUAGE_MODEL)

    def fetch(self, model: Pretrained) -> bool:
        try:
            if not model.available:
                model.fetch()
        except Exception as error:  # the hub's client raises its HTTP library's errors too
            self.note(f"Could not fetch {model.repository} ({type(error).__name__}).")
            if model.package:
                self.note(f"  `python -m spacy download {model.package}` gets it another way.")
            return False
        self.note(f"{model.repository} is ready.")
        return True
