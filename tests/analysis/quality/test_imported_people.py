import numpy as np
import pandas as pd
from django.core.management import call_command

from analysis.quality.queries import quality_frame
from analysis.scales.queries import reliability_frame
from surveys.core.careless.screening import Fieldwork, screen
from surveys.models import Study
from tests.inventories import careless_set
from tests.support import shared


def test_an_import_has_its_indices_at_once_and_nobody_is_excluded(db):
    call_command(
        "import_responses",
        shared("careless/responses.csv"),
        "--study=hexaco",
        "--items=HE01_01:HE01_60",
        f"--keys={shared('careless/keys.csv')}",
        "--times=time_p1:time_p6",
    )
    study = Study.objects.get()
    frame, reference = quality_frame(study), pd.read_csv(shared("careless/reference_indices.csv"))
    ours, theirs = ["longstring", "irv", "mahalanobis"], ["longstr", "irvTotal", "res_mahad"]
    np.testing.assert_allclose(frame[ours], reference[theirs], rtol=0, atol=1e-6)
    expected = screen(Fieldwork.of(*careless_set()[:2]))["careless_score"]
    np.testing.assert_allclose(frame.careless_score, expected, atol=1e-4)
    assert frame.included.all()
    assert reliability_frame(study).scale.tolist() == ["H", "Em", "X", "A", "C", "O"]
