from analysis.models import imports, praise, quality, served, statistics, text, viewers
from analysis.models.jobs import Job, Lane, Pulse, Summary, Watermark
from analysis.models.training import Evaluation, Fusion, FusionPreview, Run

__all__ = [
    "Evaluation",
    "Fusion",
    "FusionPreview",
    "Job",
    "Lane",
    "Pulse",
    "Run",
    "Summary",
    "Watermark",
    "imports",
    "praise",
    "quality",
    "served",
    "statistics",
    "text",
    "viewers",
]
