from django.apps import AppConfig


class SurveysConfig(AppConfig):
    name = "surveys"

    def ready(self) -> None:
        import surveys.studies.previews  # noqa: F401, as importing it connects its signals.
