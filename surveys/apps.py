from django.apps import AppConfig


class SurveysConfig(AppConfig):
    name = "surveys"

    def ready(self) -> None:
        # Importing these connects their signals.
        import surveys.accounts.signals
        import surveys.studies.previews  # noqa: F401
